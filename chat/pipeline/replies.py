"""Reading the JSON that a model wrote."""

import functools
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

import msgspec

from chat.pipeline.reasoning import without_reasoning

__all__ = ["read_json", "schema_of", "without_reasoning"]

T = TypeVar("T")

MAX_OBJECTS = 50
_FLAGS = {"yes": True, "true": True, "no": False, "false": False, "none": False}
_field_types: Callable[[type], dict[str, Any]] = functools.cache(get_type_hints)


def read_json(text: str, kind: type[T], *, loosely: bool = False) -> T | None:
    """The last object of this kind in the text, whatever surrounds it: a model ends on its verdict.

    Read `loosely`, a field that is null, false or empty has its default.
    """
    types = _field_types(kind)
    for written in _objects(text.replace("\\u0000", "")):
        named = {re.sub(r"[ -]", "_", name.lower()): value for name, value in written.items()}
        fields = {
            name: _as_meant(value, types[name])
            for name, value in named.items()
            if name in types and (value or not loosely)
        }
        if named and not types.keys() & named:  # It wraps the object that is wanted, or is another.
            continue
        with suppress(ValueError, msgspec.DecodeError):  # Finding nothing is the caller's to record.
            return msgspec.convert(msgspec.json.decode(msgspec.json.encode(fields)), kind, strict=False)
    return None


def _objects(text: str) -> Iterator[dict[str, Any]]:
    """Last first. Slips of syntax are mended, but an object that never ends is not: its rest is unknown."""
    starts: list[int] = []
    spans: list[str] = []
    for brace in re.finditer(r'"(?:[^"\\\n]|\\.)*+"(?=\s*[,:\]}])|[{}]', text):
        if brace[0] == "{":
            starts.append(brace.start())
        elif brace[0] == "}" and starts:
            spans.append(text[starts.pop() : brace.end()])
    for span in reversed(spans[-MAX_OBJECTS:]):
        with suppress(ValueError, RecursionError):
            if isinstance(found := _parsed(span), dict):
                yield found


def _parsed(text: str) -> object:
    with suppress(ValueError):
        return json.loads(text)
    import json_repair

    return json_repair.loads(text, skip_json_loads=True) or None


def _as_meant(value: Any, wanted: Any) -> Any:
    """Models write a list of one without its brackets, an item as an object, and a flag as a word."""
    if get_origin(wanted) is tuple:
        items = value if isinstance(value, list) else [value]
        return [" ".join(map(str, i.values())) if isinstance(i, dict) else str(i) for i in items if i]
    if wanted is bool and isinstance(value, str):
        return _FLAGS.get(value.strip().lower(), value)
    return value


def schema_of(kind: type) -> dict[str, Any]:
    """A flat dataclass's JSON schema, in the plain form that every provider accepts."""
    (schema,) = msgspec.json.schema_components([kind])[1].values()
    choices = {
        name: list(get_args(hint))
        for name, hint in get_type_hints(kind).items()
        if get_origin(hint) is Literal
    }
    fields = {
        name: {"type": "string", "enum": choices[name]}
        if name in choices
        else {key: value for key, value in field.items() if key in ("type", "items")}
        for name, field in schema["properties"].items()
    }
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
