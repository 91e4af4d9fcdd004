"""What readers ask of any subject in a word or two, and the words under which pages tell it."""

import re

from chat.text.scripts import ENGLISH
from chat.text.terms import fold

_ASPECTS = (
    (
        r"how much(?! \w+ (?:does|do|is|can)\b)|\bcost|\bpric|\bfees?\b|多少钱|价[格钱]|费用",
        "price cost fee",
        "價格 費用 定價",
    ),
    (
        r"\bset (?:\w+ )?up|\bsetup|\binstall|\bget started|装|设[定置]",
        "install setup quickstart",
        "安裝 設定",
    ),
    (
        r"downside|drawback|\bcons\b|\bcatch\b|\blimitation|caveat|gotcha|watch out|缺点|坏处|限制|注意|坑",
        "limitations drawbacks trade-offs caveat warning",
        "缺點 限制 取捨 注意 警告",
    ),
    (
        r"\b(?:turn|switch) (?:\w+ )?off|\bdisabl|\bopt out|关[掉闭]|停用|禁用",
        "disable off false",
        "停用 關閉 禁用",
    ),
    (r"\bhow long\b|多久|多长时间", "minutes hours days years", "分鐘 小時 天 年"),
    (r"\bfix|\bsol(?:ve|ution)|怎么[解修]|解[决法]", "fix solution", "解法 解決 修正"),
    (r"upside|advantage|benefit|\bpros\b|优点|好处|优势", "advantages benefits strengths", "優點 優勢 好處"),
)


def words_for(follow_up: str, language: str) -> tuple[str, ...]:
    """Empty if it asks after none of these."""
    folded = fold(follow_up).lower()
    for asked, english, chinese in _ASPECTS:
        if re.search(asked, folded):
            return tuple((english if language == ENGLISH else chinese).split())
    return ()
