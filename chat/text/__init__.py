"""English and Chinese as text: scripts, terms, sentences and the dictionary."""
