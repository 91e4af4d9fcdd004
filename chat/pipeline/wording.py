"""What Ask AI says in its own voice."""

from dataclasses import dataclass

from chat.text.scripts import ENGLISH, SIMPLIFIED, TRADITIONAL


@dataclass(frozen=True, slots=True)
class Wording:
    quoting: str
    declining: str
    listing_one: str
    listing_all: str
    listing_some: str


WORDING = {
    ENGLISH: Wording(
        "Quoting the site:",
        "I couldn't find an answer to that on this site.",
        "I found 1 page:",
        "I found {total} pages:",
        "I found {total} pages. Here are the top {shown}:",
    ),
    TRADITIONAL: Wording(
        "以下引用本站內容：",
        "我在這個網站上找不到這個問題的答案。",
        "共找到 1 篇文章：",
        "共找到 {total} 篇文章：",
        "共找到 {total} 篇文章，以下是其中 {shown} 篇：",
    ),
    SIMPLIFIED: Wording(
        "以下引用本站内容：",
        "我在这个网站上找不到这个问题的答案。",
        "共找到 1 篇文章：",
        "共找到 {total} 篇文章：",
        "共找到 {total} 篇文章，以下是其中 {shown} 篇：",
    ),
}
