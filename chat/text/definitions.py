"""Which terms a text defines, and which one a question wants defined."""

import re
from collections.abc import Iterator

from chat.text.terms import CJK, STOP_WORDS, fold, terms

MAX_WORDS = 4

_COPULA = re.compile(
    r" (?:(?:is|are) (?:an?|the|just|basically|simply|[A-Z]\w*'s)|stands for|refers to|means) "
    r"|(?<![不但还总或于而只都也可要的])就?是(?![否不])|指的是"
)
_CALLED = re.compile(
    r"(?:(?:is|are|also) (?:called|known as) (?:an? |the )?|称为|叫做) ?[\"「“]?([^\"」”,.:;。、(\n]{2,40})"
)
_BOUNDARY = re.compile(r"[.!?:] |[。!?:\n]")
_SUBJECT = re.compile(r"[-*> \"「]*(?:An? |The )?([^,;()\"」]{1,60}?)[\"」]?(?: ?\(([^()]{2,60})\))? ?")
_ASKS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        r"(?:so |and )?(?:w(?:h?[au]?t|t[fh])(?: the \w+| on earth)?(?:'?s| is| are| does)"
        r"|what do (?:you|they) mean by|define|explain|tell me about|meaning of)"
        r"(?: exactly)?(?: an?| the)? (.+?)(?: exactly| means?| stand for| do| (?:good |used )?for| about)?",
        r"(.+) (?:meaning|definition)",
        r"(?:请问)?(?:什么是|啥是|何谓|介绍一?下?|解释一?下?) ?(.+)",
        r"(?:请问)?(.+?) ?(?:是什么|是啥|是甚么|是?(?:用来|拿来)?[干做](?:嘛|什么|啥)用?的|有什么用"
        r"|的意思|的定义)(?:意思|东西)?[啊呢呀]?",
        rf"([^\s{CJK}]+(?: [^\s{CJK}]+)?|[{CJK}]{{2,5}})",
    )
]


def key(name: str) -> str:
    """The term under which the keyword index files the definitions of a name."""
    return "=" + " ".join(terms(name))


def defined_in(text: str) -> Iterator[str]:
    """The keys of the names that the text's sentences define: "RAG (retrieval-augmented generation) is a"."""
    plain = fold(re.sub("[*`]", "", text))
    for copula in _COPULA.finditer(plain):
        sentence = _BOUNDARY.split(plain[max(0, copula.start() - 130) : copula.start()])[-1]
        if subject := _SUBJECT.fullmatch(sentence):
            yield from (key(name) for name in subject.groups() if name and _is_name(name))
    yield from (key(name) for name in _CALLED.findall(plain) if _is_name(name))


def tells_of(name: str, text: str) -> float:
    """1 if the text defines the name, and half if a sentence opens with it or spells it out in brackets."""
    if key(name) in defined_in(text):
        return 1
    plain, spelt = fold(re.sub("[*`]", "", text)), re.escape(fold(name))
    opens = rf"(?:^|[.!?] |[。!?])[-> ]*(?:An? |The )?{spelt}s?(?: [a-z]+s\b| are\b| can\b| ?[{CJK}])"
    spelt_out = rf"\b{spelt} ?\([^()]{{4,}}\)|\({spelt}\)"
    return 0.5 * bool(re.search(f"{opens}|{spelt_out}", plain, re.IGNORECASE | re.MULTILINE | re.ASCII))


def asked_for(question: str) -> str:
    """The name in "what is X", or a name on its own. Empty for any other question."""
    text = fold(" ".join(question.split())).rstrip("?!.。 ")[:100]
    name = next((found[1] for form in _ASKS if (found := form.fullmatch(text))), "")
    return name if _is_name(name) and not re.search("怎么|如何|多少|多久|[吗呢哪]", name) else ""


def _is_name(text: str) -> bool:
    words = text.split()
    plain = all(word.lower() not in STOP_WORDS or word.isupper() for word in words)
    return (
        0 < len(words) <= MAX_WORDS and plain and len(re.findall(f"[{CJK}]", text)) <= 8 and bool(terms(text))
    )
