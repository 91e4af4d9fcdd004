"""Reading what a model wrote."""

import json
import re
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

import msgspec

T = TypeVar("T")

_NAME = r"(?:think|thinking|thought|reasoning|analysis|scratchpad|reflection)"
_TAG = re.compile(
    rf"`(?:</?{_NAME}>(?:\.\.\.|…)?)+`"  # An answer about such tags puts them in backticks.
    rf"|(?P<open><{_NAME}>|\[think\]|<\|channel\|>analysis)"
    rf"|(?P<close></{_NAME}>|\[/think\]|<\|channel\|>final<\|message\|>)",
    re.IGNORECASE,
)
MAX_JSON_STARTS = 50


def without_reasoning(text: str) -> str:
    """Drop reasoning blocks, also where the opening tag was in the prompt or the closing one never came."""
    kept, position, depth = "", 0, 0
    for tag in _TAG.finditer(text):
        if tag["open"]:
            kept += "" if depth else text[position : tag.start()]
            depth += 1
        elif tag["close"]:
            kept, position, depth = kept if depth else "", tag.end(), max(depth - 1, 0)
    return (kept if depth else kept + text[position:]).strip()


def read_json(text: str, kind: type[T], *, loosely: bool = False) -> T | None:
    """The last object of this kind in the text, whatever surrounds it: a model ends on its verdict.

    Read `loosely`, a field that is null, false or empty has its default.
    """
    text = text.replace("\\u0000", "")
    found = None
    for brace in list(re.finditer(r"\{", text))[-MAX_JSON_STARTS:]:
        try:
            fields = json.JSONDecoder().raw_decode(text, brace.start())[0]
            fields = {name: value for name, value in fields.items() if value or not loosely}
            found = msgspec.convert(msgspec.json.decode(msgspec.json.encode(fields)), kind, strict=False)
        except (ValueError, RecursionError, msgspec.DecodeError):
            continue  # This brace starts something else. Finding nothing is the caller's to record.
    return found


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
