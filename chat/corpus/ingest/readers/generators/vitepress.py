"""VitePress: an HTML file for each Markdown file, unless `rewrites` moves it. Its settings are never run."""

import re
import unicodedata
from pathlib import Path, PurePosixPath

from chat.corpus.ingest.readers.anchors import AnchorRule
from chat.corpus.ingest.readers.entries import WithheldError, matches
from chat.corpus.ingest.readers.front_matter import Fields
from chat.corpus.ingest.readers.generators.javascript import Script
from chat.corpus.ingest.readers.generators.site import File, Route, Site
from chat.corpus.ingest.readers.masthead import Masthead

_SEPARATORS = re.compile(r"""[\s~`!@#$%^&*()\-_+=\[\]{}|\\;:"'“”‘’<>,.?/]+""")
_PARAMETER = re.compile(r":(\w+)(?:\((.*?)\))?([*+]?)")
_OTHER_LANGUAGE = re.compile(r"[a-z]{2}(?:[-_]\w{2,4})?")


def _slug(text: str) -> str:
    text = re.sub(r"(?<![\w:]):[a-z][\w+-]*:(?![\w:])", "", text)  # An emoji's name.
    plain = re.sub("[\u0300-\u036f\x00-\x1f]", "", unicodedata.normalize("NFKD", text))
    return re.sub(r"\A(?=[0-9])", "_", _SEPARATORS.sub("-", plain).strip("-")).lower()


class VitePress(Site):
    name = "VitePress"
    markers = tuple(
        f".vitepress/{stem}.{ending}"
        for stem in ("config", "config/index")
        for ending in ("js", "ts", "mjs", "mts")
    )
    anchors = AnchorRule(_slug)

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        # Sites in several languages spread their settings over a folder, with the common ones in `shared`.
        others = sorted(root.glob(".vitepress/config/*s"), key=lambda path: path.stem != "shared")
        texts = [self.read(*self.markers), *(self.read(str(path)) for path in others)]
        self.script = script = Script("\n".join(texts))
        # The theme's menus have a `base`, a `title` and a `description` of their own.
        self.settings = Fields()
        for table in script.literals(r"(?:export\s+default|\bdefineConfig\w*(?:<[\w.]+>)?)"):
            self.settings = self.settings.over(table)
        self.url = self.settings.table("sitemap").text("hostname")
        base = self.settings.text("base").strip("/")
        self.base = "" if self.url.rstrip("/").endswith(f"/{base}") else base
        self.pages_folder = PurePosixPath(self.settings.text("srcDir"))
        self.builds = (self.settings.text("outDir") or ".vitepress/dist",)
        self.static = {str(self.pages_folder / "public"): ""}
        excluded = re.search(r"\bsrcExclude\s*:\s*\[([^\]]*)\]", script.text)
        self.excluded = ("dist", *re.findall(r"""["'`](.+?)["'`]""", excluded[1] if excluded else ""))
        self.is_clean = script.value("cleanUrls") == "true"

    def masthead(self) -> Masthead:
        return Masthead(self.settings.text("title"), self.settings.text("description"))

    def folder_path(self, folder: PurePosixPath) -> str:
        index = PurePosixPath(super().folder_path(folder), "index.md")
        return str(PurePosixPath(self._rewritten(str(index))).parent)

    def fields(self, file: File) -> Fields:
        """A home page says all that it has to say in its front matter."""
        hero = file.fields.table("hero")
        said = ". ".join(filter(None, (hero.text("text"), hero.text("tagline"))))
        head = file.fields.get("head")  # Each of its tags is a name and a table of attributes.
        lists = [tag for tag in head if isinstance(tag, list)] if isinstance(head, list) else []
        tags = [Fields(item) for tag in lists for item in tag]
        robots = " ".join(tag.text("content") for tag in tags if tag.text("name") == "robots")
        hidden = "noindex" * (file.fields.flag("search") is False)
        return file.fields.over(
            Fields({"title": hero.text("name"), "summary": said, "robots": hidden or robots})
        )

    def route(self, file: File) -> Route:
        inner = str(file.path.relative_to(self.pages_folder))
        if matches(
            inner, tuple(glob if glob == "dist" else f"/{glob.removeprefix('./')}" for glob in self.excluded)
        ):
            raise WithheldError("excluded in VitePress's settings")
        if re.search(r"\[\w+\]", inner):
            raise WithheldError("a template for pages that the site's code makes: index the built site")
        page = PurePosixPath(self._rewritten(inner))
        is_locale = page.parts[0] in self.settings.table("locales").values
        locale = page.parts[0] if is_locale and _OTHER_LANGUAGE.fullmatch(page.parts[0]) else ""
        ending = "" if self.is_clean and page.stem != "index" else ".html"
        return Route(f"{page.with_suffix('')}{ending}", str(page.with_suffix("")), locale)

    def _rewritten(self, path: str) -> str:
        for old, new in self.settings.table("rewrites").values.items():
            if found := re.fullmatch(_pattern(old), path):
                return _PARAMETER.sub(lambda name: found[name[1]], str(new))
        return path


def _filled(written: str, values: dict[str, str]) -> str:
    return _PARAMETER.sub(lambda parameter: values.get(parameter[1], ""), written)


def _pattern(written: str) -> str:
    """For what `path-to-regexp` takes: `:name` is one segment, and `:name*` or `:name(.*)` several."""
    pieces = _PARAMETER.split(written)
    pattern = re.escape(pieces[0])
    for name, own, many, after in zip(*(pieces[start::4] for start in range(1, 5)), strict=True):
        pattern += f"(?P<{name}>{'.*' if many or own else '[^/]+?'}){re.escape(after)}"
    return pattern
