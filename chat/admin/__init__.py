"""Admin pages for settings, content and the cache."""

from chat.admin import cache, content, playground, settings

__all__ = ["cache", "content", "playground", "settings"]
