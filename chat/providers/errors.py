"""The one way in which a provider fails."""

TOO_LONG = "the request is too long for the model"


class ProviderError(Exception):
    """A model could not give a reply. The text is for staff, and never holds a key."""

    @property
    def timed_out(self) -> bool:
        return str(self).startswith("no reply within")

    @property
    def too_long(self) -> bool:
        """Read from the text, which is all that a recording keeps of an error."""
        return str(self).startswith(TOO_LONG)
