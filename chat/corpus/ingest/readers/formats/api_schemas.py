"""The parameters and fields of an API, each as a line that can be quoted by itself."""

import itertools
from collections import deque
from collections.abc import Iterator

from chat.corpus.ingest.readers.blocks import code_span
from chat.corpus.ingest.readers.formats.api_nodes import Node

MAX_FIELDS = 150
"""Of one request or response, the outermost first. Large APIs nest most of their types in each other."""
MAX_DEPTH = 4
_MAX_BRANCHES = 50
_MAX_CHOICES = 100
_FLAGS = {"deprecated": "deprecated", "nullable": "may be null", "readOnly": "read-only"}
_FLAGS |= {"writeOnly": "write-only", "uniqueItems": "unique items"}
_LIMITS = {
    **{"default": "default {}", "const": "always {}", "minimum": "minimum {}", "maximum": "maximum {}"},
    **{
        "exclusiveMinimum": "more than {}",
        "exclusiveMaximum": "less than {}",
        "multipleOf": "multiple of {}",
    },
    **{"minLength": "at least {} characters", "maxLength": "at most {} characters", "pattern": "matching {}"},
    **{"minItems": "at least {} items", "maxItems": "at most {} items", "example": "for example {}"},
}


def line(name: str, schema: Node, *facts: str, description: str = "") -> str:
    """Such as "- `limit` (query, integer, default `20`): How many jobs to list."."""
    known = ", ".join(filter(None, (*facts, described(schema))))
    said = description or next(filter(None, (each["description"].text for each in _branches(schema))), "")
    return f"- {code_span(name)}{known and f' ({known})'}{said and ': '}{' '.join(said.split())}"


def described(schema: Node) -> str:
    """Its type and limits. Those of alternatives are kept apart, as each holds for its own alone."""

    def own(node: Node) -> str:
        parts = _branches(node, ("allOf",))
        facts = [*map(_type, parts), *(fact for part in parts for fact in _facts(part))]
        return ", ".join(dict.fromkeys(filter(None, facts)))

    choices = dict.fromkeys(filter(None, map(own, _branches(schema, ("oneOf", "anyOf"))[1:])))
    return ", ".join(filter(None, (own(schema), "either " * (len(choices) > 1) + "; or ".join(choices))))


def _type(schema: Node) -> str:
    def named(node: Node) -> str:
        name = node["type"].text or " or ".join(each.text for each in node["type"])
        return f"{name} as {node['format'].text}" if node["format"].text else name

    items = schema["items"].name or named(schema["items"])
    return f"array of {items}" if items else named(schema)


def fields(schema: Node, *, skipping: str) -> list[str]:
    """`skipping` is `readOnly` for a request, and `writeOnly` for a response."""
    lines = list(itertools.islice(_fields(schema, skipping), MAX_FIELDS + 1))
    return (
        [*lines[:MAX_FIELDS], "- Further fields are not listed here."] if len(lines) > MAX_FIELDS else lines
    )


def _fields(schema: Node, skipping: str) -> Iterator[str]:
    waiting = deque([("", schema, 1, frozenset[str]())])
    while waiting:
        prefix, node, depth, above = waiting.popleft()
        if node.name in above or depth > MAX_DEPTH:
            continue
        above |= {node.name} - {""}
        # What only one of several alternatives requires is not required.
        required = {name.text for branch in _branches(node, ("allOf",)) for name in branch["required"]}
        for branch in _branches(node):
            if branch["items"]:
                waiting.append(
                    (prefix and f"{prefix.removesuffix('.')}[].", branch["items"], depth + 1, above)
                )
            for name, field in branch["properties"].items():
                if not field[skipping].is_true and not field["x-internal"].is_true:
                    yield line(prefix + name, field, "required" * (name in required))
                    waiting.append((f"{prefix}{name}.", field, depth + 1, above))


def _branches(schema: Node, joints: tuple[str, ...] = ("allOf", "oneOf", "anyOf")) -> list[Node]:
    """The schema and those that it is put together from."""
    found = [schema]
    for branch in found:
        inner = (each for joint in joints for each in branch[joint])
        found += itertools.islice(inner, _MAX_BRANCHES - len(found))
    return found


def _facts(schema: Node) -> Iterator[str]:
    yield from (words for flag, words in _FLAGS.items() if schema[flag].is_true)
    if choices := [code_span(choice.text) for choice in schema["enum"] or schema["items"]["enum"] if choice]:
        yield f"one of {', '.join(choices[:_MAX_CHOICES])}{' and others' * (len(choices) > _MAX_CHOICES)}"
    for key, words in _LIMITS.items():
        value = schema[key].text
        if key.startswith("exclusive") and value.lower() in ("true", "false"):  # OpenAPI 3.0's way.
            yield f"{key.removeprefix('exclusive').lower()} excluded" * schema[key].is_true
        elif value:
            yield words.format(code_span(value))
