"""Telling a draft that gives up from one that answers.

The Writer is asked to say NO_ANSWER, but many models say it in their own words. What marks those is their
subject: "the evidence does not say" speaks of the prompt, and "the plan has no backups" of the site.
"""

import re

from chat.pipeline import citations, markdown, markers
from chat.text import sentences

_NO_ANSWER = re.compile(r"(?:NO|No)\\?_(?:ANSWER|Answer)|\A\W*(?i:no\\?[ _-]?answer)\W*\Z")

_SOURCE = (
    r"(?:the|this|these|that|your) (?:[\w'-]+ ){0,2}"
    r"(?:evidence|context|information|sources?|passages?|excerpts?|snippets?|materials?|text|content"
    r"|doc(?:s|uments?|umentation)|(?:web)?site|blog|pages?|articles?|posts?)"
    r"(?: (?:I have|(?:you )?\w+ed|given|above|here|available))?"
)
_NOT = r"(?: not|n['’]t| never)"
_FACTS = r"(?:\w+ ){0,3}(?:information|info|mention|details|evidence|answer|indication)\b"
_TELL = (
    r"(?:say|stat|mention|specif|cover|address|answer|discuss|describ|explain|indicat|tell|detail|identif)\w*"
)
_HOLD = r"(?:has|have|make|give|provide|contain|include|offer|list|show)s?"
_CHINESE_SOURCE = (
    "(?:[資资][料訊讯]|信息|[證证][據据]|[內内]容|文[件章檔档本]|[網网本]站|上下文|段落|[來来]源|片段|答案)"
)
_FORMS = (
    # The evidence does not say. The text has no information. None of the passages covers it.
    rf"{_SOURCE} (?:do|does|did){_NOT} (?:(?:seem|appear) to )?(?:\w+ly )?(?:{_TELL}|{_HOLD} {_FACTS})",
    rf"{_SOURCE} (?:(?:is|are) (?:silent|insufficient|not enough)|{_TELL} nothing"
    rf"|(?:lacks?|{_HOLD} no) {_FACTS})",
    rf"(?:none of|nothing in) {_SOURCE}",
    # I could not find it.
    rf"I(?: (?:ca|can|could|do|did){_NOT}| cannot|(?:['’]m| am| was) (?:unable|not able) to)"
    rf" (?:find|answer|determine|tell|say|know|see|locate|confirm|help|provide|have {_FACTS})",
    r"I (?:found|have|see) no(?:thing)?\b",
    # There is no information on that. The region is not given in the docs.
    rf"(?:there(?: is| are|['’]s|{_NOT})* )?(?:no|not enough|insufficient) {_FACTS}"
    rf"(?:\W*$| (?:is |was )?(?:about|on|regarding|of|to answer|found|available|provided)\b|.* in {_SOURCE})",
    rf".*(?:{_NOT}|cannot) (?:be )?(?:\w+ly )?(?:{_TELL}|given|provided|found|available)"
    rf" (?:in|by|from) {_SOURCE}\W*$",
    # The same three in Chinese.
    rf".{{0,20}}{_CHINESE_SOURCE}[中裡里內内]?[，並并也都]*(?:[沒没]有?|未|[無无])(?:明[確确]|具[體体]|直接)?"
    r"(?:提[到及供]|[說说]明|包含|涵[蓋盖]|涉及|[記记][載载]|指出|[關关][於于]|相[關关]|找到)",
    rf"(?:我|目前|{_CHINESE_SOURCE}不足，?)*(?:(?:在|根[據据]).{{0,20}})?(?:[無无]法.{{0,15}}(?:回答|找到|得知|[確确]定)|不知道)",
    rf"(?:我|目前)*(?:在.{{0,20}})?(?:找不到|(?:[沒没]有?|未能?)(?:找到|足[夠够]|相[關关])).*{_CHINESE_SOURCE}",
)
_PREAMBLE = (
    r"(?:\W|(?:I['’]m |I am )?(?:sorry|afraid)|I apologi[sz]e|unfortunately|however|but\b"
    rf"|(?:based on|according to|from) {_SOURCE}|很?抱歉|[對对]不起|很[遺遗]憾|但是?)*+"
)
_REFUSAL = re.compile(rf"{_PREAMBLE}(?:{'|'.join(_FORMS)})", re.IGNORECASE)
_ONLY_PREAMBLE = re.compile(_PREAMBLE, re.IGNORECASE)
_GOES_ON = re.compile(r"[,;，；] ?(?:but|though|although|only|但|不[過过]|只)|; ")
MAX_LENGTH = 1000


def gives_up(text: str) -> bool:
    """Whether it opens by refusing, and then cites nothing for any part of an answer."""
    if (word := _NO_ANSWER.search(text)) and not citations.cited(
        text[word.end() :] if _opens(word) else text
    ):
        return True
    if len(text) > MAX_LENGTH:
        return False
    said = (part for sentence in sentences.split(markdown.prose(text)) for part in _GOES_ON.split(sentence))
    first, *rest = [part for part in said if not _ONLY_PREAMBLE.fullmatch(part)] or [""]
    return _refuses(first) and all(_refuses(part) or not markers.numbers(part) for part in rest)


def _opens(word: re.Match[str]) -> bool:
    return not any(map(str.isalpha, word.string[: word.start()]))


def _refuses(sentence: str) -> bool:
    return bool(_REFUSAL.match(" ".join(markers.replaced(sentence, lambda _: "", set_off=False).split())))


def without_giving_up(text: str) -> str:
    """A draft may answer one part of a question, and give up on the other."""
    return markdown.rewrite_prose(text, lambda prose: _NO_ANSWER.sub("", prose)).strip()
