"""The one way in which a whole source fails."""


class SourceError(Exception):
    """The source as a whole cannot be read."""
