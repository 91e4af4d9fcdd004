"""From evidence to the words that are quoted."""
