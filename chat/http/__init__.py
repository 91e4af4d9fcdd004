"""What the public calls: the SSE endpoint and the JSON API, with their policy."""
