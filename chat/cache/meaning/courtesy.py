"""Greetings, thanks and lead-ins. They count as such only at the edges: "hello world" is a subject."""

import re

_WH = r"(?=(?:how|what|why|which|who|when|where)\b)"
_OPENINGS = [
    r"(?:hi|hello|hey)(?: there)?(?:，| (?=can |could |how |what |why ))",
    r"(?:excuse me|sorry|quick question)，",
    r"please\b",
    r"(?:can|could|would) (?:you|someone|anyone) (?:please )?(?=tell |explain |show |list |give |help me )",
    rf"(?:tell me|show me|explain(?: to me)?|describe|(?:do you|does anyone) know|any idea)，? {_WH}",
    rf"i(?:(?: was|'m| am) wondering| wonder|(?: want| need|'d like| would like) to know)，? {_WH}",
    r"(?:你好|您好|哈啰|嗨|不好意思|大家好|亲)(?:[， ]|(?=请问|我想))",
    r"(?:我?想|麻烦)?(?:请问|请教|(?<=[想烦])问|问(?=一下))(?:一下|大家|下(?=，))?",
    r"我?想知道|(?:请|可以|能|麻烦)你?告诉我|有?谁知道|有人知道",
]
_OPENING = re.compile(f"^(?:(?:{'|'.join(_OPENINGS)})[， ]*)+", re.IGNORECASE)
_CLOSING = re.compile(
    r"(?:， ?(?:thanks(?: a lot| in advance)?|thank you|谢谢[你您了]?|感谢|多谢|急)|，? please)+[， ]*$",
    re.IGNORECASE,
)


def removed(text: str) -> str:
    """The text must already have a full-width comma for each pause."""
    return _CLOSING.sub("", _OPENING.sub("", text))
