"""Admin pages for settings, content, the cache and API keys."""

from chat.admin import api_keys, cache, content, settings

__all__ = ["api_keys", "cache", "content", "settings"]
