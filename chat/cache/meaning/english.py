"""Rewrites, applied in turn, that bring the ways of putting an English question to one form."""

import re
from collections.abc import Callable

from chat.text.inflection import inflections

_Instead = str | Callable[[re.Match[str]], str]

_ASKS = "how|what|why|which|who|when|where"
_AUXILIARY = "am|is|are|was|were|do|does|did|can|could|should|would|will|must"
_SETTING = "in|on|with|if|when|before|after"
_OPENER = re.compile(
    rf"(?:{_ASKS}|{_AUXILIARY}|{_SETTING}|i|please|tell|explain)(?:'s|n?'t|not)?(?=,? )", re.IGNORECASE
)
_GRAMMAR = (
    f"{_ASKS}|{_AUXILIARY}|{_SETTING}|the|an?|my|i|be|being|to|for|from|of|by|at|about|and|or|but|than|that"
)
# These change their scope when they move, so no rule moves them.
_SCOPED = r"not?|never|only|all|each|both|few|many|most|(?:every|any|some|no)(?:one|body|thing)?|\w+n't"
_WORD = rf"(?!(?:{_GRAMMAR}|{_SCOPED})(?!\S))[^\s,]+"
_WORDS = rf"{_WORD}(?: {_WORD}){{0,2}}"
_THING = rf"(?:(?:the|an?|my) )?{_WORDS}"

# Grammar alone cannot tell a verb from a noun. A question with any other verb keeps its voice and aspect.
_VERBS = (
    "add approve block cache call change commit configure connect convert crash create delete deploy disable"
    " edit enable encrypt export fail import include install load mean remove rename restart restore return"
    " serve start stop store support update upgrade upload use work"
)
_PLAIN = {form: verb for verb in _VERBS.split() for form in inflections(verb)} | {"seen": "see"}
_DOES, _DONE, _DOING = (
    f"(?P<verb>{'|'.join(form for form in _PLAIN if form.endswith(ending))})"
    for ending in ("s", ("ed", "en"), "ing")
)


def _with_plain_verb(template: str) -> _Instead:
    return lambda match: match.expand(template.replace("VERB", _PLAIN[match["verb"]]))


def _difference(match: re.Match[str]) -> str:
    return "what is the difference between " + " and ".join(sorted(match.groups()))


_TYPING = [
    (r"(am|do|did|can|can't|cannot|could|should|would|if|when) I", r"\1 i"),
    (r"c(\+\+|#)", r"C\1"),
    (rf"^({_ASKS})'s(?! \w+ed )", r"\1 is"),
    (r"cannot|can not(?! only)", "can't"),
    (r"prior to", "before"),
]
_COURTESY: list[tuple[str, _Instead]] = [
    (r"^please,? (.+)", r"\1"),
    (r"^(.+), please$", r"\1"),
    (r"^(?:can|could) you (?:please )?(explain|tell me)", r"\1"),
    (rf"^(?:tell me|explain) what ({_THING}) does$", r"what does \1 do"),
    (rf"^(?:tell me|explain) what ({_THING}) (is|are)$", r"what \2 \1"),
    (rf"^(?:tell me|explain) (how|what|why) ({_THING}) {_DOES}", _with_plain_verb(r"\1 does \2 VERB")),
    (rf"^(?:tell me|explain) ({_ASKS})", r"\1"),
    (rf"^explain (?!this|these|it|your?)((?:an? )?{_WORDS})$", r"what is \1"),
]
_ORDER = [
    # A phrase set in front belongs at the end, unless a clause there could claim it.
    (
        rf"^((?:{_SETTING}) {_THING}), ((?:(?:{_ASKS}) )?(?:{_AUXILIARY}|to)(?: i)?(?: {_THING}){{1,2}})$",
        r"\2 \1",
    ),
    (rf"(migrate|upgrade|switch) to ({_THING}) from ({_THING})$", r"\1 from \3 to \2"),
    (r"^(how many \w+) (per \w+) (can i \w+)$", r"\1 \3 \2"),
    (rf"turn ({_THING}) (on|off)$", r"turn \2 \1"),
]
_ABILITY = [
    (r"^(?:is it possible (?:for me )?to|is there a way to|am i able to)", "can i"),
    (rf"^(?:is|are) ({_THING}) able to", r"can \1"),
    (r"^who is (?:able|allowed) to", "who can"),
    (r"^why (?:am i (?:unable|not able) to|can i not)", "why can't i"),
    (r"^can i safely", "is it safe to"),
    (r"^do i have to", "do i need to"),
    (r"^(when )?is it a good idea to", r"\1should i"),
]
_VOICE: list[tuple[str, _Instead]] = [
    (rf"^(?:is|are) ({_THING}) included in ({_THING})$", r"does \2 include \1"),
    (rf"^(?:is|are) ({_THING}) {_DONE} by ({_THING})$", _with_plain_verb(r"does \3 VERB \1")),
    (rf"^(can|should) ({_THING}) be {_DONE} by ({_THING})$", _with_plain_verb(r"\1 \4 VERB \2")),
    # The unnamed doer is the asker only after a modal, and not in "can my data be used" or "can it be seen".
    (
        rf"^((?:how )?(?:can|should)) (?!my )({_THING}) be (?!seen){_DONE}(?!.* by )",
        _with_plain_verb(r"\1 i VERB \2"),
    ),
    (rf"^((?:which|what) {_WORDS} should) be {_DONE}(?!.* by )", _with_plain_verb(r"\1 i VERB")),
    (rf"^(why|where|how|when) does ({_THING}) get {_DONE}", r"\1 is \2 \3"),
    (rf"^(why|where|how|when) do ({_THING}) get {_DONE}", r"\1 are \2 \3"),
    (rf"^(why (?:is|are) {_THING}) being {_DONE}", r"\1 \2"),
]
_HOW = [
    (r"^how (?:do|can|should|would) i", "how to"),
    (r"^(?:what are the steps|what is the way|i want(?! to (?:know|ask|learn|see|understand))) to", "how to"),
    (r"^where (?:do|can) i(?= (?:find|get|download) )", "where to"),
    (r"^how much time(?= (?:does|do|will) .+ take)", "how long"),
    # A setting that is turned off is disabled. A phone or a server is not.
    (rf"turn on(?= (?:{_THING} )?(?:mode|feature|option|setting|notification)s?(?!\S))", "enable"),
    (rf"turn off(?= (?:{_THING} )?(?:mode|feature|option|setting|notification)s?(?!\S))", "disable"),
    (rf"^how to stop(?= {_THING} from \w+ing(?!\S))", "how to prevent"),
]
_WHY: list[tuple[str, _Instead]] = [
    (rf"^how come ({_THING}) (is|are)", r"why \2 \1"),
    (rf"^what makes ({_THING}) (\w+er than)", r"why is \1 \2"),
    (rf"^why (is|are|does|do) ({_THING}) not(?! only)", r"why \1n't \2"),
    (rf"^why is(n't)? ({_THING}) {_DOING}", _with_plain_verb(r"why does\1 \2 VERB")),
    (rf"^why are(n't)? ({_THING}) {_DOING}", _with_plain_verb(r"why do\1 \2 VERB")),
    (rf"^why (?:do i get|am i getting) ({_THING} error)", r"what causes \1"),
    (rf"^why does ({_THING}) (?:return|throw) (an? {_WORDS} error)$", r"what causes \2 in \1"),
]
_WHAT: list[tuple[str, _Instead]] = [
    (rf"^({_ASKS}) exactly", r"\1"),
    (r"^which(?= \S+ (?:do|does|did|should|can|is|are) | is the \w+est )", "what"),
    (rf"^what is the meaning of ({_THING})$", r"what does \1 mean"),
    (rf"^what (?:is|are) ({_THING}) used for$", r"what is the purpose of \1"),
    (rf"^what is the pricing (?:of|for) ({_THING})$", r"how much does \1 cost"),
    (rf"^what is the (default \w+) for ({_WORD})$", r"what is the \1 of \2"),
    (rf"^what is ({_WORD})'s (default \w+)$", r"what is the \2 of \1"),
    (r"^what are the (?:benefits|pros) of", "what are the advantages of"),
    (r"^what are the (?:drawbacks|cons) of", "what are the disadvantages of"),
    (r"^what happens when", "what happens if"),
    (r"^where to find(?= [/~`])", "where is"),
    (rf"^how (?:does|do|is|are) ({_THING}) (?:differ|different) from ({_THING})$", _difference),
    (rf"^what (?:is the difference|are the differences) between ({_THING}) and ({_THING})$", _difference),
]
# A pattern matches whole words. One that starts with ^ is left so, because it is then tried only once.
_RULES: list[tuple[re.Pattern[str], _Instead]] = [
    (re.compile(rf"{pattern}(?!\S)" if pattern[0] == "^" else rf"(?<!\S)(?:{pattern})(?!\S)"), instead)
    for pattern, instead in (*_TYPING, *_COURTESY, *_ORDER, *_ABILITY, *_VOICE, *_HOW, *_WHY, *_WHAT)
]


def reworded(text: str) -> str:
    text = _without_sentence_case(text)
    for pattern, instead in _RULES:
        text = pattern.sub(instead, text)
    return text


def _without_sentence_case(text: str) -> str:
    """Only a capital that opens the question is dropped: PATH is not path, nor is Object object."""
    if text.isupper() and text.startswith(("HOW ", "WHAT ", "WHY ")):
        return " ".join(map(_unshouted, text.split()))
    return text[0].lower() + text[1:] if _OPENER.match(text) else text


def _unshouted(word: str) -> str:
    if re.fullmatch(_GRAMMAR, word.lower()):
        return word.lower()
    return word.capitalize() if word.isalpha() else word
