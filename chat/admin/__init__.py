"""Admin pages for settings, content and the cache."""

from chat.admin import cache, settings

__all__ = ["cache", "settings"]
