"""Taking a model's reasoning, and the marks of its chat template, out of its reply.

Each family has its own marks, so a mark is known by its brackets and the words inside them.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto


class _Kind(Enum):
    OPENS = auto()
    CLOSES = auto()
    ANSWER = auto()
    """The answer starts here, so all before it was reasoning."""
    CONTROL = auto()
    """A token of the chat template, which says nothing."""


_THINKING = {"think", "thinking", "thought", "thoughts", "reasoning", "analysis", "scratchpad", "reflection"}
_ANSWERING = {"answer", "response", "solution", "final"}
_ENDING = {"/", "end", "stop"}

_BY_THEIR_WORDS = r"""
    (?:<\|start\|>assistant)?<\|channel\|?>\w*(?:\s*<\|constrain\|>\w+)?(?:<\|message\|>)?  # gpt-oss, Gemma
  | <[|｜][\w/▁]{1,30}[|｜]>
  | </?[a-z][\w:-]{1,30}>
  | ◁/?\w+▷                                                                                # Kimi
  | \[/?think\](?!\() | \[(?:begin|end)\ final\ response\]                                  # Mistral, Apriel
"""
_BY_NAME = {
    _Kind.OPENS: r"<\|inner_prefix\|>|<unused94>|\Aanalysis(?=(?-i:[A-Z]))|\AHere\ is\ my\ thought\ process:"
    r"|\AThinking\.\.\.\n",
    _Kind.CLOSES: r"<channel\|>|<\|inner_suffix\|>|<unused95>|^\.\.\.done\ thinking\.",
    _Kind.ANSWER: r"assistantfinal|^Here\ is\ my\ response:|<\|content\|>",
    _Kind.CONTROL: r"<(?:end_of_turn|turn\||eos)>",
}
_MARK = re.compile(
    "".join(f"(?P<{kind.name}>{marks})|" for kind, marks in _BY_NAME.items()) + _BY_THEIR_WORDS,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_SET_APART = re.compile(
    r"\A(?:```(?:think\w*|thought|reasoning)\n.*?^```"
    r"|<details[^>]*>\s*<summary>\W*(?:think|thought|reasoning).*?</details>"
    r"|(?:#+ |\*\*)?(?:think\w*|thought\w*|reasoning)(?: process)?[:*]*\s.*?"
    r"^(?:#+ |\*\*)?(?:final )?(?:answer|response)(?:[:*]+|$))",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
"""Reasoning that is set apart by Markdown alone."""
_CODE = re.compile(r"`[<\[◁][^`\n]*`|^ *```.*?^ *```", re.MULTILINE | re.DOTALL)


def without_reasoning(text: str) -> str:
    """Also where the opening mark was in the prompt, or the closing one never came."""
    text = _SET_APART.sub("", text.strip())
    kept, position, depth = "", 0, 0
    for mark, kind in _marks(text):
        kept += "" if depth else text[position : mark.start()]
        position = mark.end()
        if kind is _Kind.OPENS:
            depth += 1
        elif kind is _Kind.CLOSES and depth:
            depth -= 1
        elif kind is not _Kind.CONTROL:
            kept, depth = "", 0
    return (kept if depth else kept + text[position:]).strip()


def _marks(text: str) -> Iterator[tuple[re.Match[str], _Kind]]:
    """An answer about such marks shows them as code. Those are left alone."""
    marks = [(mark, kind) for mark in _MARK.finditer(text) if (kind := _kind(mark))]
    shown: list[range] = []
    for code in _CODE.finditer(text) if marks else ():
        first = next((kind for mark, kind in marks if code.start() <= mark.start() < code.end()), None)
        if "\n" not in code[0] or first is not _Kind.CLOSES:  # Or else the reasoning left a fence open.
            shown.append(range(*code.span()))
    return ((mark, kind) for mark, kind in marks if not any(mark.start() in span for span in shown))


def _kind(mark: re.Match[str]) -> _Kind | None:
    if mark.lastgroup:
        return _Kind[mark.lastgroup]
    words = set(re.findall(r"[a-z]+|/", mark[0].lower()))
    is_token = mark[0][1] in "|｜"
    if words & _THINKING:
        return _Kind.CLOSES if words & _ENDING else _Kind.OPENS
    if words & _ANSWERING and (is_token or _stands_apart(mark)):
        return _Kind.CONTROL if words & _ENDING else _Kind.ANSWER
    return _Kind.CONTROL if is_token else None


def _stands_apart(mark: re.Match[str]) -> bool:
    """In the middle of a sentence, `<response>` is a word of the answer."""
    before, after = mark.string[: mark.start()], mark.string[mark.end() :]
    return before.rstrip(" ")[-1:] in ("", "\n", ">") or after.lstrip(" ")[:1] in ("", "\n")
