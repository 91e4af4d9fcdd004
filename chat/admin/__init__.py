"""Admin pages for settings, content and API keys."""

from chat.admin import api_keys, content, settings

__all__ = ["api_keys", "content", "settings"]
