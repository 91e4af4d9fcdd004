"""What a documentation component shows of its attributes: MDX and Vue tags, shortcodes and Liquid tags.

The templates are the site's own code, so this goes by the names that themes have in common.
"""

import functools
import html
import re

from chat.corpus.ingest.readers import notation

BRACES = functools.reduce(lambda inner, _: rf"\{{(?:[^{{}}]++|{inner})*+\}}", range(7), r"\{[^{}]*+\}")
ATTRIBUTES = rf"""(?:"[^"]{{0,2000}}+"|'[^'\n]*+'|{BRACES}|[^<>{{}}"'])*+"""
"""What comes between a tag's name and its end."""

_STRING = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*+`)"""
_ARGUMENT = re.compile(rf"(?:([\w:-]++)\s*+=\s*+)?({_STRING}|{BRACES}|[^\s\"'=]++)")
_PROPERTY = re.compile(rf"""(?<!\w)(\w++)["']?\s*+:\s*+({_STRING}|[\w.]++)""")
_OBJECT = re.compile(r"(?:(?<!\w)(\w++)\s*+:\s*+)?\{([^{}]*+)\}")
_KINDS = {
    *("abstract", "attention", "bug", "caution", "danger", "deprecated", "error", "example", "failure"),
    *("hint", "important", "info", "note", "question", "success", "tip", "warn", "warning"),
}
_NOTES = {"admonition", "alert", "aside", "banner", "callout", "notice", *_KINDS}
_TITLES = ("title", "label", "name", "header", "heading", "summary", "question", "term", "tabname")
_WORDS = (
    *("text", "content", "subtitle", "description", "caption", "message", "answer", "definition", "tip"),
    *("body", "quote", "alt", "badge", "tag", "author", "cite", "formula", "math"),
)
_FACTS = {"default", "defaultvalue", "required", "optional", "deprecated", "since", "state", "status", "unit"}
_NOT_SHOWN = re.compile(
    r"class|style|colou?r|icon|image|width|height|size|cols|columns|rows|level|zoom|margin|padding|gap|line"
    r"|option|method|attr|sizes|allow|viewbox|order|index|start|delay|speed|pass|secret|token|key|id$|^on|^aria"
)
_UNNAMED_LABEL = re.compile(r"tab|details|expand|collaps|accordion|spoiler|fold|badge|label|term|quote|step")


def kind(word: str) -> str:
    """The title of a note that has none of its own."""
    return {"warn": "Warning"}.get(word, word.capitalize()) if word.lower() in _KINDS else ""


def arguments(text: str) -> tuple[dict[str, str], list[str]]:
    """Those with names, and those without. Strings lose their quotes, and other expressions keep braces."""
    found = [(name.lower().lstrip(":"), _value(value)) for name, value in _ARGUMENT.findall(text)]
    return {name: value for name, value in found if name}, [value for name, value in found if not name]


def _value(written: str) -> str:
    if literal := re.fullmatch(rf"\{{\s*+({_STRING}|[\d.-]++|true|false)\s*+\}}", written):
        written = literal[1]
    if re.match(r"\{\s*<[^{]*\Z", written):  # Markup, with nothing to compute.
        written = re.sub(r"<[^<>]*>", "", written[1:-1])
    if re.fullmatch(_STRING, written):
        written = html.unescape(re.sub(r"""\\(["'])""", r"\1", written[1:-1]))
    return " ".join(written.split())


class Components:
    """Of one page, in order, since a set of tabs may hold the labels of the tabs inside it."""

    def __init__(self) -> None:
        self.labels: list[str] = []

    def text(self, name: str, written: str) -> str:
        name = name.lower().rpartition("/")[2].replace("tabs.", "")
        named, unnamed = arguments(written)
        if name.endswith("tabs"):
            self.labels = _labels(named.get("items") or named.get("values") or named.get("labels") or "")
            return ""
        if "icon" in name or name in ("check", "checkmark", "cross", "x", "yes", "no"):
            return notation.icon(" ".join([name.replace("icon", " "), *named.values(), *unnamed]))
        if name in ("tab", "tabitem"):
            listed = self.labels.pop(0) if self.labels else ""
            return _title(named) or listed or named.get("value") or named.get("lang") or _first(unnamed)
        if name == "include":  # Jekyll's components are files.
            name = _first(unnamed).rpartition("/")[2].partition(".")[0]
            unnamed = []
        title = _title(named)
        if name in _NOTES:
            styles = [named.get(key, "") for key in ("type", "style", "color", "variant", "kind")]
            title = title or " ".join(word for word in unnamed if not kind(word) and word[:1].isupper())
            title = title or _first([kind(word) for word in (*styles, *unnamed, name)])
            return _sentence(title, {key: named[key] for key in _WORDS if key in named})
        if _UNNAMED_LABEL.search(name) and "table" not in name:
            title = title or " ".join(word for word in unnamed if "/" not in word and word != "open")
        if re.search("field|param|prop|option|arg", name):
            title = title or _first([named.pop(key, "") for key in ("path", "query", "body")])
            named |= {flag: "true" for flag in unnamed if flag in _FACTS}
            return _sentence(title, named, also="type")
        return " ".join(filter(None, [_sentence(title, named), *_listed(named)]))


def _first(values: list[str]) -> str:
    return next(filter(None, values), "")


def _title(named: dict[str, str]) -> str:
    return _first([value for key in _TITLES if not (value := named.get(key, "")).startswith("{")])


def _labels(array: str) -> list[str]:
    objects = [_properties(inner) for _, inner in _OBJECT.findall(array[1:])]
    if objects:
        return [_title(item) for item in objects]
    return [_value(s) for s in re.findall(_STRING, array)] or [s.strip() for s in array.split(",")]


def _properties(text: str) -> dict[str, str]:
    return {key.lower(): _value(value) for key, value in _PROPERTY.findall(text)}


def _listed(named: dict[str, str]) -> list[str]:
    """The items of a component that is given a list of them, such as questions and their answers."""
    data = (value[1:] for key, value in named.items() if value[:1] == "{" and not _NOT_SHOWN.search(key))
    items = [(key, _properties(inner)) for value in data for key, inner in _OBJECT.findall(value)]
    lines = (_sentence(title, item, also="type") for key, item in items if (title := _title(item) or key))
    return [line if line.endswith((".", "。")) else f"{line}." for line in lines]


def _sentence(title: str, named: dict[str, str], also: str = "") -> str:
    """As in "limit (type: integer, required): The most rows to return"."""
    plain = {key: value for key, value in named.items() if value and not value.startswith("{")}
    facts = [
        key if value == "true" and "default" not in key else f"{key}: {value}"
        for key, value in plain.items()
        if key == also or key in _FACTS or (key not in _TITLES + _WORDS and _is_fact(key, value))
    ]
    words = dict.fromkeys(notation.picture(plain[key]) for key in _WORDS if plain.get(key, title) != title)
    head = f"{title} ({', '.join(facts)})" if title and facts else title or ", ".join(facts)
    body = " — ".join(filter(None, words))
    return (" " if head.endswith(("?", "？", ":", ".")) else ": ").join(filter(None, (head, body)))


def _is_fact(key: str, value: str) -> bool:
    """An amount, a version or a phrase is for readers. A single word or an address is for the template."""
    is_for_readers = re.match(r"[$€£¥v]?\d|[^\x00-\x7f]|[^\s/]++ \S", value) and "://" not in value
    return bool(is_for_readers) and not _NOT_SHOWN.search(key) and key not in ("src", "href", "link", "file")
