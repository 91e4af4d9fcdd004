"""MkDocs: a folder for each file, ASCII heading ids, with Material's blog and the i18n plugin."""

import functools
import re
import unicodedata
from collections.abc import Container
from datetime import datetime
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec

from chat.corpus.ingest.readers import markdown
from chat.corpus.ingest.readers.anchors import AnchorRule
from chat.corpus.ingest.readers.blocks import Heading
from chat.corpus.ingest.readers.entries import WithheldError
from chat.corpus.ingest.readers.front_matter import Fields
from chat.corpus.ingest.readers.generators import permalinks
from chat.corpus.ingest.readers.generators.site import File, Route, Site
from chat.corpus.ingest.readers.masthead import Masthead, stated_in

_TOC_OPTIONS = re.compile(r"^( *)(?:- )?(?:\S+\.)?toc:.*\n(?:\1 +\S.*\n?)*", re.MULTILINE)


def _ascii_slug(text: str) -> str:
    return _unicode_slug(unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode())


def _unicode_slug(text: str) -> str:
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", text).strip().lower())


def _pymdownx_slug(text: str) -> str:
    return re.sub(r"[^\w -]", "", text.strip()).replace(" ", "-")


class MkDocs(Site):
    name = "MkDocs"
    markers = ("mkdocs.yml", "mkdocs.yaml")

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.settings = self.config(*self.markers)
        if parent := self.settings.text("INHERIT"):
            self.settings = self.settings.over(self.config(parent))
        self.url = self.settings.text("site_url")
        self.builds = (self.settings.text("site_dir") or "site",)
        self.docs = PurePosixPath(self.settings.text("docs_dir") or "docs")
        self.plugins = self._enabled("plugins")
        self.rendered += (".ipynb",) * ("mkdocs-jupyter" in self.plugins or "mknotebooks" in self.plugins)
        self.anchors = self._anchor_rule(self._enabled("markdown_extensions"))
        blog = self.plugins.get("blog", Fields()).text("blog_dir") or "blog"
        self.people = self.config(f"{self.docs}/{blog}/.authors.yml").table("authors")
        i18n = self.plugins.get("i18n", Fields())
        languages = [Fields(language) for language in i18n.get("languages") or ()]
        self.locales = {
            each.text("locale"): "" if each.flag("default") else each.text("locale") for each in languages
        }
        """The URL prefix of each language."""

    def masthead(self) -> Masthead:
        return stated_in(self.settings, "site_")

    def content(self) -> list[Path]:
        return [self.root / self.docs]

    def include_folders(self) -> list[Path]:
        extensions = self._enabled("markdown_extensions").values()
        return [*(self.root / base for each in extensions for base in each.texts("base_path")), self.root]

    def folder_path(self, folder: PurePosixPath) -> str:
        return "/".join(self._localised(folder.relative_to(self.docs))) if self.docs in folder.parents else ""

    def date(self, file: File) -> datetime | None:
        return file.fields.table("date").date("created") or super().date(file)

    def published_file(self, path: PurePosixPath) -> str:
        inner = str(path.relative_to(self.docs))
        hidden = "\n".join(str(self.settings.get(key) or "") for key in ("exclude_docs", "draft_docs"))
        if _excluded(hidden).match_file(inner):
            raise WithheldError("excluded in mkdocs.yml")
        return inner

    def route(self, file: File) -> Route:
        inner = PurePosixPath(self.published_file(file.path))
        prefix, rest = self._localised(inner.with_suffix(""))
        if self._is_shadowed_readme(file.path):
            raise WithheldError("replaced by index.md")
        page = PurePosixPath(prefix, self._post_path(file, rest) or rest)
        if page.name in ("index", "README"):
            return Route(f"{page.parent}/", rest, prefix)
        ending = ".html" if self.settings.flag("use_directory_urls") is False else "/"
        return Route(f"{page}{ending}", rest, prefix)

    def _localised(self, path: PurePosixPath) -> tuple[str, str]:
        """The URL prefix of a path's language, and the path without its mark."""
        if path.parts[0] in self.locales:
            return self.locales[path.parts[0]], "/".join(path.parts[1:])
        if path.suffix[1:] in self.locales:
            return self.locales[path.suffix[1:]], str(path.with_suffix(""))
        return "", str(path)

    def _post_path(self, file: File, path: str) -> str:
        blog = self.plugins.get("blog")
        folder = (blog and blog.text("blog_dir")) or "blog"
        if blog is None or not PurePosixPath(path).is_relative_to(PurePosixPath(folder, "posts")):
            return ""
        headings = (block.text for block in markdown.blocks(file.body) if isinstance(block, Heading))
        title = file.fields.text("title") or next(headings, file.path.stem)
        categories = file.fields.texts("categories")[:1]
        values = {"slug": file.fields.text("slug") or _pymdownx_slug(title).lower(), "file": file.path.stem}
        values["categories"] = _pymdownx_slug("".join(categories)).lower()
        date = blog.text("post_url_date_format") or "yyyy/MM/dd"
        date = date.replace("yyyy", "{year}").replace("MM", "{month}").replace("dd", "{day}")
        pattern = (blog.text("post_url_format") or "{date}/{slug}").replace("{date}", date)
        return f"{folder}/{permalinks.expand(pattern, values, self.date(file))}"

    def _enabled(self, key: str) -> dict[str, Fields]:
        """Plugins and extensions, each with its options, whether they are given as a list or a table."""
        given = self.settings.get(key) or []
        tables = (
            [given] if isinstance(given, dict) else [{n: None} if isinstance(n, str) else n for n in given]
        )
        return {
            re.split("[/.]", name)[-1]: Fields(options) for table in tables for name, options in table.items()
        }

    def _anchor_rule(self, extensions: Container[str]) -> AnchorRule:
        # The function is named in a YAML tag, which the loader drops.
        toc = _TOC_OPTIONS.search(self.read(*self.markers))
        options = toc[0] if toc else ""
        slugify = _unicode_slug if "slugify_unicode" in options else _ascii_slug
        slugify = _pymdownx_slug if "pymdownx.slugs" in options else slugify
        keeps_case = slugify is _pymdownx_slug and not re.search("lower|fold|uslugify", options)

        def slug(text: str) -> str:
            text = re.sub(r":[a-z][\w+-]*:", "", text) if "emoji" in extensions else text
            return slugify(text if keeps_case else text.lower())

        explicit = "attr_list" in extensions or "extra" in extensions
        return AnchorRule(slug, "{}_{}", explicit=explicit, numbers_empty=True)


@functools.lru_cache(maxsize=8)
def _excluded(listed: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(
        ["/templates/", *(re.sub(r"\s#.*", "", line).strip() for line in listed.splitlines())]
    )
