"""What Ask AI says in its own voice."""

import dataclasses
from dataclasses import dataclass

from chat.text.scripts import ENGLISH, SIMPLIFIED, TRADITIONAL, simplified


@dataclass(frozen=True, slots=True)
class Wording:
    comma: str = ", "
    quoting: str = "Quoting the site:"
    corrected: str = "I took “{slip}” to mean “{word}”."
    sections: str = "The page goes on to cover: "
    nothing_on: str = "I found nothing on “{side}”."
    declining: str = "I couldn't find an answer to that on this site."
    weakened: str = (
        "I can't search the site fully just now, and may have missed the answer. Please try again later."
    )
    closest: str = " These pages come closest."
    contact: str = "Get in touch"

    listing_none: str = "I found no pages{period}."
    listing_one: str = "I found 1 page{period}:"
    listing_all: str = "I found {total} pages{period}{tagged}:"
    listing_some: str = "I found {total} pages{period}{tagged}. Here are the top {shown}:"
    listing_newest: str = "I found {total} pages{period}{tagged}. Here are the newest {shown}:"
    listing_oldest: str = "I found {total} pages{period}{tagged}. Here are the oldest {shown}:"
    listing_next: str = "Here are the next {shown}, of {total} pages{period}{tagged}:"
    listing_more: str = "Say “more” for the next ones."
    tagged: str = " ({count} with that very tag)"
    no_more: str = "That was the whole list."
    series: str = "one of {parts} matching pages in the series “{name}”"
    between: str = " from {since} to {until}"
    since: str = " since {since}"
    until: str = " up to {until}"

    this_site: str = "this site"
    hello: str = "Hello! Ask me anything about {site}."
    thanks: str = "You're welcome! Ask if there is anything else."
    noted: str = "All right. Ask if there is anything else."
    goodbye: str = "Goodbye, and thanks for reading!"
    no_subject: str = "What would you like to know about? Name a subject, or ask me for the latest pages."
    assistant: str = (
        "I'm an automated assistant for {site}. I answer questions from its pages and link to my sources."
        " I can also list pages by topic or date, compare two things, and sum up the page that you are on."
    )
    site: str = "This is {site}, which has {pages} pages."
    topics: str = "Its main topics are: {topics}."
    authors: str = "This site is written by {authors}."


_TRADITIONAL = Wording(
    comma="、",
    quoting="以下引用本站內容：",
    corrected="已將「{slip}」理解為「{word}」。",
    sections="這一頁還談到：",
    nothing_on="找不到關於「{side}」的內容。",
    declining="我在這個網站上找不到這個問題的答案。",
    weakened="目前無法完整搜尋這個網站，可能漏掉了答案，請稍後再試。",
    closest="以下是最接近的頁面。",
    contact="聯絡我們",
    listing_none="{period}沒有找到文章。",
    listing_one="{period}共找到 1 篇文章：",
    listing_all="{period}共找到 {total} 篇文章{tagged}：",
    listing_some="{period}共找到 {total} 篇文章{tagged}，以下是其中 {shown} 項：",
    listing_newest="{period}共找到 {total} 篇文章{tagged}，以下是最新的 {shown} 篇：",
    listing_oldest="{period}共找到 {total} 篇文章{tagged}，以下是最早的 {shown} 篇：",
    listing_next="{period}共 {total} 篇文章{tagged}，以下是接下來的 {shown} 項：",
    listing_more="說「更多」可以看後面的文章。",
    tagged="（其中 {count} 篇有這個標籤）",
    no_more="已經全部列出了。",
    series="「{name}」系列中 {parts} 篇相關文章之一",
    between="{since} 至 {until} ",
    since="{since} 起",
    until="截至 {until} ",
    this_site="本站",
    hello="你好！關於「{site}」的內容都可以問我。",
    thanks="不客氣！還有問題歡迎再問。",
    noted="好的，還有問題歡迎再問。",
    goodbye="再見，謝謝你的閱讀！",
    no_subject="你想了解什麼呢？可以說一個主題，或問我最新的文章。",
    assistant=(
        "我是「{site}」的自動問答助理，會根據站上的內容回答問題並附上出處。"
        "我也可以依主題或日期列出文章、比較兩樣東西，或摘要你正在看的這一頁。"
    ),
    site="這裡是「{site}」，共有 {pages} 篇內容。",
    topics="主要的主題有：{topics}。",
    authors="本站的作者是 {authors}。",
)
_QUOTATION_MARKS = str.maketrans("「」", "“”")

WORDING = {
    ENGLISH: Wording(),
    TRADITIONAL: _TRADITIONAL,
    SIMPLIFIED: Wording(
        *(simplified(text).translate(_QUOTATION_MARKS) for text in dataclasses.astuple(_TRADITIONAL))
    ),
}
