"""Telling, without a model, whether a question leans on the one before it."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from chat.text import scripts

MAX_LENGTH = 120  # A longer question names its own subject.
JOIN = " → "


class Kind(Enum):
    MORE = auto()  # "Tell me more."
    ELLIPSIS = auto()  # "What about leveraged ETFs?"
    PRONOUN = auto()  # "How much does it cost?"


@dataclass(frozen=True, slots=True)
class FollowUp:
    kind: Kind
    focus: str
    """What the question adds to the subject."""


_MORE = re.compile(
    r"(?:\b(?:tell|show|give|say|me|us|more|please|go|on|continue|keep|going|elaborate|explain|expand|further|in"
    r"|details?|examples?|an?|any|some|else|anything|what|why|how|so|and|then|about|that|this|it|them|those|can"
    r"|could|would|you|do|does|mean|is|a|bit|little|ok|okay|really|of|for|next|come|simply|simpler)\b|\W"
    r"|可以|能不能|详细|继续|接着|然后|还有|其他|别的|更多|一点|一些|一下|说明|解释|介绍|告诉|例子|范例|举例|细节|为什么|为何"
    r"|怎么说|什么意思|简单|[请再多说讲点些我举个吗呢吧那这的好给有更])*+",
    re.IGNORECASE,
)
_ELLIPSIS = re.compile(
    r"(?:(?:ok|okay|so|and|but|then|thanks)\W+)*"
    r"(?:what about|how about|what if|same for|(?:tell me )?more (?:about|on)|and|also)\W+(?P<a>.+)"
    r"|(?:那么?|还有|至于)?(?:如果|换成)?是?\s*(?P<b>(?:(?!什么|怎么|如何|哪|为何).)+?)\s*(?:的话)?呢"
    r"|那么?(?!斯|不勒)(?P<c>.{1,10})",
    re.IGNORECASE,
)
_PRONOUN = re.compile(
    r"(?<!\bis )\bit\b(?! (?:take|mean) (?:to|when|if|that)\b)|\bis it\b(?!(?: \w+){1,3} (?:to|that)\b)"
    r"|\b(?:its|they|them|their|he|she|him|his|her)\b"
    r"|\b(?:this|that|these|those|which|first|second|last) ones?\b"
    r"|\b(?:this|that|these|those)(?: (?:work|mean|cost|matter|happen))?$"
    r""
    r"|\b(?:is|does|are|do) (?:that|those|this an?)\b"
    r"|(?<![其吉维])[它他她]|[这那](?:样|么做)|^(?:这|那[个些种])(?!个?(?:网站|部落格|博客|里))"
    r"|哪一?个比较|上述|刚[才刚]|两者",
    re.IGNORECASE,
)
_FIRST_CLAUSE = re.compile(r"\b(?:and|if|when|so|but)\b|[,，.。?？]", re.IGNORECASE)


def recognise(question: str) -> FollowUp | None:
    text = question.strip().rstrip("?？.。!！ ")
    folded = scripts.simplified(text)
    if len(text) > MAX_LENGTH:
        return None
    if _MORE.fullmatch(folded) and not re.fullmatch(r"(?:ok|okay|好|\W)*", folded, re.IGNORECASE):
        return FollowUp(Kind.MORE, "")
    # A pronoun after the first clause points into the question itself: "What is CORS and why use it?"
    clause, pronoun = _FIRST_CLAUSE.search(folded, 6), _PRONOUN.search(folded)
    if pronoun and not (clause and clause.start() < pronoun.start()):
        return FollowUp(Kind.PRONOUN, text)
    if match := _ELLIPSIS.fullmatch(folded):
        source = text if len(text) == len(folded) else folded
        return FollowUp(Kind.ELLIPSIS, source[slice(*match.span(str(match.lastgroup)))].strip())
    return None


def in_context(follow_up: FollowUp, question: str, previous: str) -> str:
    """The question joined to its subject. However long a chain of follow-ups, it keeps three links."""
    if follow_up.kind is Kind.MORE:
        return previous
    subject, *later = (part[: MAX_LENGTH * 2] for part in previous.split(JOIN))
    kept = later[:1] if follow_up.kind is Kind.PRONOUN else []
    return JOIN.join((subject, *kept, follow_up.focus if follow_up.kind is Kind.ELLIPSIS else question))
