"""How a whole source fails."""


class SourceError(Exception):
    """The source as a whole cannot be read."""


class ClosedError(SourceError):
    """A source is there, but not its pages. That is an outage at first, and a withdrawal if it lasts."""
