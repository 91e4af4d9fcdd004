"""Showing visitors', pages' and models' text in a terminal."""

import re

import msgspec

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Unicode's Bidi_Control characters, which reorder what follows them, and its own two line breaks.
_LAYOUT = r"[\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]"
_ACTIVE = re.compile(f"{CONTROL.pattern}|{_LAYOUT}")


def inert(text: str) -> str:
    """The text with its control characters spelled out, so that it cannot drive the terminal."""
    return _ACTIVE.sub(lambda found: f"\\x{ord(found[0]):02x}" if found[0] < "\xff" else _escape(found), text)


def inert_json(document: str) -> str:
    """JSON that reads back the same, with Chinese left readable and every control character escaped."""
    return _ACTIVE.sub(_escape, document)


def as_json(value: object) -> str:
    return inert_json(msgspec.json.format(msgspec.json.encode(value)).decode())


def _escape(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"
