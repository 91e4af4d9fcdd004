"""What a question's wording says about the kind of answer it wants."""

import re

from chat.corpus import language
from chat.corpus.language import ENGLISH, SIMPLIFIED, TRADITIONAL
from chat.pipeline.run import History

MAX_CATALOGUE_QUESTION = 120

_PAGES = r"(?:blog )?(?:articles?|posts?|pages|guides|tutorials|write-?ups|docs|content|notes)"
_HAVE = (
    r"(?:(?:do|does|did|have|has|can|could|should|would) (?:you|i|we|(?:this|the|your) (?:site|blog))"
    r" (?:have|got|offer|write|written|publish(?:ed)?|recommend|read|find)"
    r"|(?:that )?you(?: have|'ve)(?: written)?"
    r"|(?:are|is) (?:there|available|here)|exist)(?: here| on (?:this|the|your) (?:site|blog))?"
)
_ABOUT = (
    r"(?:(?:that |which )?(?:are |is |talks? )?(?:about|on|regarding|related to|tagged)|in the|for"
    r"|(?:that |which )?(?:cover|discuss|mention|explain)(?:s|es|ing)?)"
)
_OPENING = (
    r"(?:what are|what|which|how many|list|show|give|find|recommend|suggest"
    r"|(?:do you|does (?:this|the) (?:site|blog)) have"
    r"|have you (?:got|written)|got|(?:are|is) there|i'm looking for|any)"
)
_FILLER = r"(?: (?:me|us|all|of|the|your|some|any|an?|other|good|kinds?|sorts?|latest|newest|recent|new))*"
_TOPIC_WORD = r"(?!(?:is|are|was|were|do|does|did|to|in|on|for|if|when|how|can|should|i|my|with|of)\b)\S+"
_ENGLISH_CATALOGUES = [
    re.compile(rf"(?:please |(?:can|could) you )*(?:{pattern})(?: please)?", re.IGNORECASE)
    for pattern in (
        rf"{_OPENING}{_FILLER}(?P<a>(?: {_TOPIC_WORD}){{0,4}}?) {_PAGES}(?: {_HAVE})?"
        rf"(?: {_ABOUT} (?P<b>.+?))?(?: {_HAVE})?",
        rf"(?:what (?:have|did|do) you|have you(?: ever)?|did you) (?:written|write|published|posted)"
        rf"(?: anything)?(?P<a>)(?: {_ABOUT} (?P<b>.+))?",
        rf"(?:what|which)(?P<a>(?: {_TOPIC_WORD}){{0,3}} (?:courses|series)) {_HAVE}(?: {_ABOUT} (?P<b>.+))?",
        rf"(?:(?:all|latest|newest|recent) )?(?P<a>){_PAGES} (?:about|on|tagged) (?P<b>.+)",
    )
]

# Matched against the question in Simplified characters.
_ZH_PAGES = r"(?:文章|贴文|帖子|博文|教学|教程|笔记|文档|内容(?<=相关内容))"
_ZH_WHICH = r"(?:哪些|哪几篇|什么|几篇|多少篇?)"
_ZH_OPENING = (
    r"(?:请问|请|可以|能不能|帮我|给我|你们?|您|这里|(?:(?:这个?)?(?:网站|部落格|博客)|本站)[上里]?|站上"
    r"|目前|一共|总共|[都还](?=有)|[的，, ])*+"
)
_ZH_ABOUT = r"(?:一些|一下|几篇|所有|全部|任何|其他|最新|最近|关于|有关|介绍|讨论|[跟和与谈讲的 ])*+"
_ZH_TOPIC = r"(?P<a>(?:(?!可以|能够|方法|办法|怎么).)*?)"
_ZH_RELATED = r"(?:相关|有关|方面|主题|系列|类|[的 ])*"
_CHINESE_CATALOGUES = [
    re.compile(rf"{_ZH_OPENING}(?:{pattern})(?:可以看|可以读|推荐|[吗呢啊])*")
    for pattern in (
        rf"(?:有?(?:写过|写了)?{_ZH_WHICH}|有没有(?:写过)?|是否有|列出|推荐|找)"
        rf"{_ZH_ABOUT}{_ZH_TOPIC}{_ZH_RELATED}{_ZH_PAGES}+",
        rf"有(?:写过)?{_ZH_ABOUT}{_ZH_TOPIC}{_ZH_RELATED}{_ZH_PAGES}+(?=吗)",
        rf"{_ZH_ABOUT}{_ZH_TOPIC}{_ZH_RELATED}{_ZH_PAGES}+(?:有{_ZH_WHICH}|列表|清单)",
        rf"有?{_ZH_WHICH}{_ZH_PAGES}[是在有]?(?:提到|谈到|讲到|关于|介绍|讨论|[谈讲跟和与])"
        rf" ?(?P<a>.+?){_ZH_RELATED}",
        rf"有{_ZH_WHICH}{_ZH_ABOUT}(?P<a>.{{0,12}}课程)",
    )
]

_ASKED_LANGUAGE = re.compile(
    r"\b(?:answer|reply|respond|explain|say|write)(?: me| it| this| that)? in"
    r" (?P<a>english|(?:traditional |simplified )?chinese)\b"
    r"|[,(?] ?in (?P<b>english|(?:traditional |simplified )?chinese)\W*(?:please\W*)?$"
    r"|[用以](?P<c>英[文语]|(?:繁体|简体)?中文|繁体|简体)来?(?:回答|回复|说明|解释)",
    re.IGNORECASE,
)


def catalogue_topic(question: str) -> str | None:
    """For a question that asks which pages there are, what they should be about. Empty means any."""
    text = " ".join(question.split()).rstrip("?？.。!！ ").replace("’", "'")
    if len(text) > MAX_CATALOGUE_QUESTION:
        return None
    folded = language.simplified(text)
    source = text if len(folded) == len(text) else folded
    for pattern in (*_ENGLISH_CATALOGUES, *_CHINESE_CATALOGUES):
        if match := pattern.fullmatch(folded):
            parts = (source[slice(*match.span(group))] for group in pattern.groupindex if match[group])
            return " ".join(" ".join(parts).split())
    return None


def answer_language(question: str, history: History | None = None) -> str:
    """The language that the visitor asks for, or else the one that they write in."""
    written = language.detect(question)
    earlier = " ".join(turn.question for turn in history.turns) if history else ""
    if written == ENGLISH and earlier and len(question.split()) == 1 and not question.islower():
        written = language.detect(earlier)  # A lone name, such as "ETF?", is in no language.
    script = language.script(question) or language.script(earlier) or TRADITIONAL
    if asked := _ASKED_LANGUAGE.search(language.simplified(question)):
        name = (asked["a"] or asked["b"] or asked["c"]).lower()
        named = {
            "en": ENGLISH,
            "英": ENGLISH,
            "tr": TRADITIONAL,
            "繁": TRADITIONAL,
            "si": SIMPLIFIED,
            "简": SIMPLIFIED,
        }
        return next((code for start, code in named.items() if name.startswith(start)), script)
    return ENGLISH if written == ENGLISH else script
