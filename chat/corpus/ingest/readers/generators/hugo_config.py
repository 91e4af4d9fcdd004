"""A Hugo site's settings, from one file or from the `config` folder."""

from pathlib import Path

from chat.corpus.ingest.readers.front_matter import Fields
from chat.corpus.ingest.readers.generators.site import Site

_FOLDER = "config/_default"


def _spellings(*stems: str) -> list[str]:
    return [f"{stem}.{syntax}" for stem in stems for syntax in ("toml", "yaml", "yml", "json")]


_MAIN = _spellings("hugo", "config", f"{_FOLDER}/hugo", f"{_FOLDER}/config")


def is_at(root: Path) -> bool:
    """Other programs have a config.toml too."""
    found = [root / name for name in _MAIN if (root / name).is_file()]
    return any(path.stem == "hugo" or b"baseurl" in path.read_bytes().lower() for path in found)


def settings(site: Site) -> Fields:
    parts = {key: _part(site, key) for key in ("languages", "permalinks", "params")}
    return site.config(*_MAIN).over(Fields(parts))


def languages(site: Site, shared: Fields) -> dict[str, Fields]:
    """Each language's settings, by its code."""
    codes = [path.name.split(".")[1] for path in site.root.glob(f"{_FOLDER}/languages.*.*")]
    own = {**{code: _part(site, f"languages.{code}") for code in codes}, **shared.table("languages").values}
    return {code.lower(): Fields(values).over(shared) for code, values in own.items()}


def _part(site: Site, name: str) -> object:
    return site.config(*_spellings(f"{_FOLDER}/{name}")).values
