"""Static site generators, each with its own rules for URLs and heading ids."""

from pathlib import Path

from chat.corpus.ingest.readers.generators.astro import Astro
from chat.corpus.ingest.readers.generators.docusaurus import Docusaurus
from chat.corpus.ingest.readers.generators.hugo import Hugo
from chat.corpus.ingest.readers.generators.jekyll import Jekyll
from chat.corpus.ingest.readers.generators.mkdocs import MkDocs
from chat.corpus.ingest.readers.generators.site import Site

GENERATORS: tuple[type[Site], ...] = (MkDocs, Docusaurus, Astro, Hugo, Jekyll)


def site_of(folder: Path) -> Site:
    """The site that a folder is the root of, or that publishes it."""
    for root in (folder, *folder.parents):
        for site in (generator(root) for generator in GENERATORS if generator.is_at(root)):
            if any(folder.is_relative_to(c) or c.is_relative_to(folder) for c in site.content()):
                return site
        if (root / ".git").exists():
            break
    return Site(folder)
