"""The search port on today's index."""

from chat.corpus.quoting import scoring
from chat.corpus.search import catalogue, hybrid


class LiveIndex:
    search = staticmethod(hybrid.search)
    catalogue = staticmethod(catalogue.catalogue)
    quote = staticmethod(scoring.quote)
