"""The one way in which a provider fails."""


class ProviderError(Exception):
    """A model could not give a reply. The text is for staff, and never holds a key."""

    @property
    def timed_out(self) -> bool:
        return str(self).startswith("no reply within")
