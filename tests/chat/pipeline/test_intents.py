from datetime import date

import pytest

from chat.pipeline import languages
from chat.pipeline.signals import followups, listings
from chat.pipeline.signals.followups import Kind

TODAY = date(2027, 1, 4)


@pytest.mark.parametrize(
    ("question", "topic"),
    [
        ("What course articles do you have?", "course"),
        ("Do you have any posts about leveraged ETFs?", "leveraged ETFs"),
        ("List all your articles on RAG", "RAG"),
        ("Which posts discuss vector databases?", "vector databases"),
        ("What have you written about Docker?", "Docker"),
        ("How many machine learning posts are there?", "machine learning"),
        ("What courses do you have?", "courses"),
        ("Can you show me the latest posts?", ""),
        ("What articles do you have on investing?", "investing"),
        ("有哪些課程文章", "課程"),
        ("請問有沒有關於槓桿 ETF 的文章？", "槓桿 ETF"),
        ("你写过哪些 RAG 相关的文章", "RAG"),
        ("有 Docker 的教學嗎？", "Docker"),
        ("跟投資有關的文章有哪些？", "投資"),
        ("哪些文章提到正2？", "正2"),
        ("有哪些課程？", "課程"),
        ("有哪些文章", ""),
        ("Hi, what course articles do you have?", "course"),
        ("你好，有哪些課程文章", "課程"),
        ("Do you have anything on ETFs?", "ETFs"),
        ("Do you have any courses?", "courses"),
        ("ETF articles", "ETF"),
        ("Where can I find articles about ETFs?", "ETFs"),
        ("Could you show me what articles you have on ETFs?", "ETFs"),
        ("What are your most recent posts?", ""),
        ("推薦幾篇ETF的文章給我", "ETF"),
        ("我想看ETF的文章", "ETF"),
        ("ETF相關文章", "ETF"),
        ("最新文章", ""),
        ("有哪些人工智能文章", "人工智能"),
        ("What are GitHub Pages?", None),
        ("Which HTTP methods support POST?", None),
        ("Show me an example POST", None),
        ("Which setting hides draft posts?", None),
        ("How many pages can I have?", None),
        ("Pages on GitHub return 404", None),
        ("什麼是草稿文章", None),
        ("哪些插件能生成文檔", None),
        ("找不到API文檔", None),
        ("What is the best way to paginate posts?", None),
        ("How do I list all posts?", None),
        ("Which articles of the treaty were repealed?", None),
        ("What content type does it send?", None),
        ("What is an ETF?", None),
        ("如何匯入文章？", None),
        ("ETF 有哪些風險？", None),
        ("有什麼方法可以匯出文章？", None),
    ],
)
def test_catalogue_questions_are_told_from_others(question, topic):
    wanted = listings.recognise(question, "en", TODAY)

    assert (wanted and wanted.topic) == topic


@pytest.mark.parametrize(
    ("question", "language"),
    [
        ("What is 正2?", "en"),
        ("pip install fastapi 失敗", "zh-Hant"),
        ("為什麼會出現 the file is not in the path 錯誤？", "zh-Hant"),
        ("Is 元大台灣50正2 risky?", "en"),
        ("Explain 槓桿 ETF", "en"),
        ("Can the bot answer in Chinese?", "en"),
        ("如何讓模型用英文回答？", "zh-Hant"),
        ("What is an ETF? 請用中文", "zh-Hant"),
        ("ETF是什麼 English please", "en"),
        ("FastAPI background tasks 怎麼用？", "zh-Hant"),
        ("如何上传文件？", "zh-Hans"),
        ("What is an ETF? Please answer in Simplified Chinese.", "zh-Hans"),
        ("請用英文回答：什麼是 ETF？", "en"),
        ("How are dates written in Chinese?", "en"),
    ],
)
def test_the_answer_is_in_the_language_asked_for_or_written_in(question, language):
    assert languages.answer_language(question) == language


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("Can you tell me more about that?", Kind.MORE),
        ("Why?", Kind.MORE),
        ("Tell me more about the risks", Kind.ELLIPSIS),
        ("And what are the fees?", Kind.ELLIPSIS),
        ("可以講簡單一點嗎", Kind.MORE),
        ("How does that compare to bonds?", Kind.PRONOUN),
        ("What does it mean when CORS fails?", None),
        ("那斯達克是什麼", None),
        ("Thanks!", None),
        ("OK", None),
        ("可以再詳細一點嗎？", Kind.MORE),
        ("And for Windows?", Kind.ELLIPSIS),
        ("那正2呢？", Kind.ELLIPSIS),
        ("How much does it cost?", Kind.PRONOUN),
        ("Is it safe?", Kind.PRONOUN),
        ("它有什麼風險？", Kind.PRONOUN),
        ("Is it possible to deploy with Docker?", None),
        ("What is CORS and why do I need it?", None),
        ("Tell me about Docker", None),
        ("如何安裝 Docker 呢？", None),
        ("還有其他資料庫可以選嗎", Kind.BARE),
    ],
)
def test_follow_ups_are_told_from_new_subjects(question, kind):
    found = followups.recognise(question)

    assert (found and found.kind) == kind


def test_a_request_for_a_language_is_no_part_of_the_subject(visitor, site):
    reply = visitor.ask("What sourdough articles do you have? Answer in Chinese.")

    assert reply.text.startswith("共找到 1 篇文章")
