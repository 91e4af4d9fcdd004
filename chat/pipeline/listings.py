"""Recognising a catalogue question: one that asks which pages there are, and not what they say."""

import re

from chat.text import scripts

MAX_LENGTH = 120

_PAGES = r"(?:blog )?(?:articles|posts|pages|guides|tutorials|write-?ups|docs|content|notes)"
_ONE_PAGE = r"(?:blog )?(?:article|post|guide|tutorial|anything|something)"
_SITE = r"(?:this|the|your) (?:site|blog)"
_HAVE = (
    rf"(?:(?:(?:do|does|did|have|has|can|would|that) )?(?:you|{_SITE})(?: have|'ve)?"
    r" (?:have|got|offer|write|written|publish(?:ed)?|recommend)"
    rf"|(?:can|should) i (?:read|find)|(?:are|is) (?:there|available|here)|exist)(?: here| on {_SITE})?"
)
_ABOUT = (
    r"(?:(?:that |which )?(?:are |is |talks? )?(?:about|on|regarding|related to|tagged)|in the|for"
    r"|(?:that |which )?(?:cover|discuss|mention|explain)(?:s|es|ing)?) (?P<about>.+?)"
)
_POLITE = r"(?:(?:hi|hello|hey|please|(?:can|could) you|(?:tell|show) me(?= wh))\W+)*+"
_WHICH = r"(?:what|which|how many)"
_GIVE = (
    rf"(?:list|show|give|find|recommend|suggest|(?:do you|does {_SITE}) have|have you (?:got|written)|got|any"
    r"|(?:are|is) there|i'm looking for|i(?: want|'d like) to read|where can i (?:find|read)"
    r"|what (?:are|is)(?= your| the (?:latest|newest|most recent)| some))"
)
_FILLER = (
    r"(?: (?:me|us|all|of|the|your|some|any|an?|other|good|kinds?|sorts?|latest|newest|most|recent|new)\b)*+"
)
_WORD = r"(?!(?:is|are|was|were|do|does|did|to|in|on|for|if|when|how|can|should|i|my|with|of)\b)\S+"
_KIND = rf"(?P<kind>(?: {_WORD}){{0,4}}?)"
_ENGLISH = (
    rf"{_WHICH}{_FILLER}{_KIND} {_PAGES}(?= )(?: {_HAVE})?(?: {_ABOUT})?(?: {_HAVE})?",
    rf"{_GIVE}{_FILLER}{_KIND} {_PAGES}(?: {_HAVE})?(?: {_ABOUT})?(?: {_HAVE})?",
    rf"{_GIVE}{_FILLER} {_ONE_PAGE}(?: {_ABOUT})?",
    rf"(?:{_WHICH}|{_GIVE}){_FILLER}(?P<kind>(?: {_WORD}){{0,3}} courses)(?: {_HAVE})?(?: {_ABOUT})?",
    r"(?:what (?:have|did|do) you|have you(?: ever)?|did you) (?:written|write|published|posted)"
    rf"(?: anything)?(?: {_ABOUT})?",
    rf"what (?:topics|subjects) (?:do you|does {_SITE}) (?:cover|write about)",
    r"(?:(?:all|latest|newest|recent) )?(?:articles|posts)(?: (?:about|on|tagged) (?P<about>.+))?",
    rf"(?!{_WHICH}\b)(?P<kind>\S+(?: {_WORD})?) articles",
)

# Matched against the question in Simplified characters.
_ZH_PAGES = r"(?:文章|贴文|帖子|博文|教学|教程|笔记|文档|内容(?<=相关内容))+"
_ZH_WHICH = r"(?:哪些|哪几篇|(?<=[有过了])什么|几篇|多少篇?)"
_ZH_POLITE = (
    r"(?:[你您]好|嗨|哈啰|请问|请|可以|能不能|帮我|你们?|您|这里|(?:(?:这个?)?(?:网站|部落格|博客)|本站)[上里]?"
    r"|站上|目前|一共|总共|[都还](?=有)|[的，,！! ])*+"
)
_ZH_GIVE = (
    rf"(?:有?(?:写过|写了)?{_ZH_WHICH}|有没有(?:写过)?|是否有|列出|推荐|找(?!不)|(?:给|我想[看读找])我?)"
)
_ZH_ABOUT = r"(?:一些|一下|几篇|所有|全部|任何|其他|最新|最近|关于|有关|介绍|讨论|[跟和与谈讲的 ])*+"
_ZH_TOPIC = rf"{_ZH_ABOUT}(?P<about>(?:(?!可以|(?<![智功性效])能(?!源)|方法|办法|[怎什]么|如何).)*?)"
_ZH_RELATED = r"(?:相关|有关|方面|主题|系列|类|[的 ])*+"
_CHINESE = (
    rf"{_ZH_GIVE}{_ZH_TOPIC}{_ZH_RELATED}{_ZH_PAGES}",
    rf"有(?:写过)?{_ZH_TOPIC}{_ZH_RELATED}{_ZH_PAGES}(?=吗)",
    rf"{_ZH_TOPIC}{_ZH_RELATED}{_ZH_PAGES}(?:有{_ZH_WHICH}|列表|清单)",
    rf"有?{_ZH_WHICH}{_ZH_PAGES}[是在有]?(?:提到|谈到|讲到|关于|介绍|讨论|[谈讲跟和与])(?P<about>.+?){_ZH_RELATED}",
    rf"{_ZH_GIVE}{_ZH_ABOUT}(?P<about>.{{0,12}}课程)",
    rf"{_ZH_TOPIC}(?:相关的?|(?<=最新)|(?<=最新的)|(?<=所有))文章",
)

_PATTERNS = [
    *(re.compile(rf"{_POLITE}(?:{pattern})(?:,? please)?", re.IGNORECASE) for pattern in _ENGLISH),
    *(re.compile(rf"{_ZH_POLITE}(?:{pattern})(?:可以[看读]|推荐|给我|[吗呢啊])*") for pattern in _CHINESE),
]


def catalogue_topic(question: str) -> str | None:
    """What the pages should be about, where empty means anything. None for any other kind of question."""
    text = " ".join(question.split()).rstrip("?？.。!！ ").replace("’", "'")
    if len(text) > MAX_LENGTH:
        return None
    folded = scripts.simplified(text)
    source = text if len(folded) == len(text) else folded
    for pattern in _PATTERNS:
        if match := pattern.fullmatch(folded):
            parts = (source[slice(*match.span(group))] for group in pattern.groupindex if match[group])
            return " ".join(" ".join(parts).split()).removesuffix("-related")
    return None


def question_for(topic: str, asked_in: str) -> str:
    return f"Articles about {topic}" if asked_in == scripts.ENGLISH else f"有哪些{topic}文章"
