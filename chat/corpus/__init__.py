"""The owner's content: reading it, indexing it and searching it."""
