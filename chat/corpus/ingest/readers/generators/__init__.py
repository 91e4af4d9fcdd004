"""Static site generators, each with its own rules for URLs and heading ids."""

from pathlib import Path

from chat.corpus.ingest.readers.generators.astro import Astro
from chat.corpus.ingest.readers.generators.docusaurus import Docusaurus
from chat.corpus.ingest.readers.generators.hugo import Hugo
from chat.corpus.ingest.readers.generators.jekyll import Jekyll
from chat.corpus.ingest.readers.generators.mdbook import MdBook
from chat.corpus.ingest.readers.generators.mkdocs import MkDocs
from chat.corpus.ingest.readers.generators.site import Plain, Site
from chat.corpus.ingest.readers.generators.sphinx import Sphinx
from chat.corpus.ingest.readers.generators.vitepress import VitePress

GENERATORS: tuple[type[Site], ...] = (MkDocs, Docusaurus, Astro, MdBook, VitePress, Hugo, Jekyll, Sphinx)
_INSIDE_PROJECTS = {Sphinx: "conf.py", MdBook: "book.toml", VitePress: ".vitepress", MkDocs: "mkdocs.yml"}
"""These may keep their settings beside their pages, and include files from the project around them."""
_USUAL_NAMES = ("docs", "doc", "documentation", "guide", "book", "website")
_PROJECT_FILES = (".git", "pyproject.toml", "setup.py", "package.json", "Cargo.toml")


def site_of(folder: Path) -> Site:
    """The site that a folder is the root of, that publishes it, or that documents the project in it."""
    for root in (folder, *folder.parents):
        for site in (generator(root) for generator in GENERATORS if generator.is_at(root)):
            if any(folder.is_relative_to(c) or c.is_relative_to(folder) for c in site.content()):
                return site
        if (root / ".git").exists():
            break
    return _documentation_of(folder) or Plain(folder)


def sites_in(folder: Path) -> list[Site]:
    """Those whose roots are one or two levels below a folder."""
    found: list[Site] = []
    for depth in ("*", "*/*"):
        for generator, marker in _INSIDE_PROJECTS.items():
            for root in sorted(path.parent for path in folder.glob(f"{depth}/{marker}")):
                names = root.relative_to(folder).parts
                is_hidden = root.resolve() != root or any(n[0] == "." or n == "node_modules" for n in names)
                is_taken = any(root.is_relative_to(site.root) for site in found)
                if not is_hidden and not is_taken and generator.is_at(root):
                    found.append(generator(root))
    return found


def _documentation_of(folder: Path) -> Site | None:
    if not any((folder / name).exists() for name in _PROJECT_FILES):
        return None
    sites = sorted(sites_in(folder), key=lambda site: site.root.name != "en")  # A translation may be a site.
    usual = (site for name in _USUAL_NAMES for site in sites if site.root.is_relative_to(folder / name))
    return next(usual, None)
