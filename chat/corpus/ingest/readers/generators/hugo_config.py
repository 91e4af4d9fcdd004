"""A Hugo site's settings, from one file or from the `config` folder."""

from functools import reduce
from pathlib import Path

from chat.corpus.ingest.readers.front_matter import Fields
from chat.corpus.ingest.readers.generators.site import Site

_FOLDERS = ("config/_default", "config/production")
"""The second is laid over the first by a plain `hugo`, which is how a site is published."""
_PARTS = ("languages", "permalinks", "params", "markup", "frontmatter")


def _spellings(*stems: str) -> list[str]:
    return [f"{stem}.{syntax}" for stem in stems for syntax in ("toml", "yaml", "yml", "json")]


_MAIN = [_spellings(f"{folder}/hugo", f"{folder}/config") for folder in (".", *_FOLDERS)]


def is_at(root: Path) -> bool:
    """Other programs have a config.toml too."""
    found = [root / name for names in _MAIN for name in names if (root / name).is_file()]
    return any(path.stem == "hugo" or b"baseurl" in path.read_bytes().lower() for path in found)


def settings(site: Site) -> Fields:
    layers = [site.config(*_MAIN[0])]
    for folder, names in zip(_FOLDERS, _MAIN[1:], strict=True):
        codes = [path.name.split(".")[1] for path in site.root.glob(f"{folder}/languages.*.*")]
        own = {code: site.config(*_spellings(f"{folder}/languages.{code}")).values for code in codes}
        parts = {key: site.config(*_spellings(f"{folder}/{key}")) for key in _PARTS}
        # A part's file may repeat its name as its only key.
        named = {key: part.get(key) or part.values for key, part in parts.items() if part.values}
        layers += [site.config(*names), Fields(named), Fields({"languages": own})]
    return reduce(_merged, layers)


def languages(shared: Fields) -> dict[str, Fields]:
    """Each language's settings, by its code."""
    return {code.lower(): Fields(own).over(shared) for code, own in shared.table("languages").values.items()}


def _merged(under: Fields, over: Fields) -> Fields:
    """Tables are merged at every depth, whatever the case of their names."""
    values = {name.lower(): value for name, value in under.values.items()}
    for name, value in over.values.items():
        below = Fields(values.get(name.lower()))
        are_tables = below.values and isinstance(value, dict)
        values[name.lower()] = _merged(below, Fields(value)).values if are_tables else value
    return Fields(values)
