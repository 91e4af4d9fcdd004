"""A turn, from the request to its log: policy, quota, history, cache and the stream."""
