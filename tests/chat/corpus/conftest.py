from dataclasses import replace

import pytest

from chat.corpus.queries import CatalogueRequest, SearchRequest
from chat.corpus.search import catalogue, hybrid
from chat.runtime import loop
from chat.text.scripts import detect
from tests.support.chat import Site


class Searchable(Site):
    def page(self, slug, title, *paragraphs, **fields):
        """A document in which any field can be given. `guide-zh` is a translation of `guide`."""
        fields.setdefault("translation_key", slug.removesuffix("-zh"))
        return replace(self.document(slug, title, *paragraphs), **fields)

    def search(self, question, **options):
        return loop.wait(hybrid.search(SearchRequest(question, detect(question), **options)))

    def slugs(self, question, **options):
        """The pages of the evidence, best first."""
        return list(dict.fromkeys(hit.page.slug for hit in self.search(question, **options).evidence))

    def catalogue(self, topic, language):
        return loop.wait(catalogue.catalogue(CatalogueRequest(topic, language)))


@pytest.fixture
def blog(transactional_db):
    """An empty site."""
    return Searchable()
