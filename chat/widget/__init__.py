"""The widget that a site embeds, and the chat page built on it."""
