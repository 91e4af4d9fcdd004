"""From a question to the passages or pages that answer it."""
