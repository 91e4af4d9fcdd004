"""Admin pages for settings, content and the cache."""
