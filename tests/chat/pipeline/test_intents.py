import pytest

from chat.pipeline import followups, intents
from chat.pipeline.followups import Kind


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
    assert intents.catalogue_topic(question) == topic


@pytest.mark.parametrize(
    ("question", "language"),
    [
        ("What is 正2?", "en"),
        ("FastAPI background tasks 怎麼用？", "zh-Hant"),
        ("如何上传文件？", "zh-Hans"),
        ("What is an ETF? Please answer in Simplified Chinese.", "zh-Hans"),
        ("請用英文回答：什麼是 ETF？", "en"),
        ("How are dates written in Chinese?", "en"),
    ],
)
def test_the_answer_is_in_the_language_asked_for_or_written_in(question, language):
    assert intents.answer_language(question) == language


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("Can you tell me more about that?", Kind.MORE),
        ("Why?", Kind.MORE),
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
        ("還有其他資料庫可以選嗎", None),
    ],
)
def test_follow_ups_are_told_from_new_subjects(question, kind):
    found = followups.recognise(question)

    assert (found and found.kind) == kind
