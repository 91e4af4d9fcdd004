"""Admin pages for settings, content and the cache."""

from chat.admin import cache, content, settings

__all__ = ["cache", "content", "settings"]
