"""One turn: the SSE endpoint, request policy, quota, cache, history and the pipeline."""
