import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chat.cache import entries
from chat.cache.meaning import same_question, signature

REWORDINGS = {
    "courtesy": [
        ("How do I set the locale?", "Hi, could you please tell me how to set the locale? Thanks!"),
        ("如何刪除使用者？", "你好，想請問一下如何刪除使用者，謝謝！"),
    ],
    "spelling": [
        ("What is C++?", "what's c++"),
        ("What is Docker?", "WHAT IS DOCKER"),
        ("如何安裝 Python 3.13？", "如何安装Ｐｙｔｈｏｎ ３．１３?"),
    ],
    "voice and aspect": [
        ("Can admins delete users?", "Can users be deleted by admins?"),
        ("Is it possible to export the data?", "Can the data be exported?"),
        ("Why does the build fail?", "Why is the build failing?"),
        ("Why doesn't nginx serve static files?", "Why is nginx not serving static files?"),
    ],
    "closed set": [
        ("How do I turn notifications off?", "How can I disable notifications?"),
        ("TCP 和 UDP 有什麼差別？", "TCP 與 UDP 有何不同？"),
    ],
    "question form": [
        ("Why do I get a 403 error?", "What causes a 403 error?"),
        ("What is Celery used for?", "What's the purpose of Celery?"),
        ("为什么不能登录？", "怎么无法登录啊"),
        ("How do I enable dark mode?", "What are the steps to enable dark mode?"),
        ("Is it possible to export my data?", "Can I export my data?"),
        ("Which editor do you use?", "What editor do you use?"),
        ("What does HTTP 301 mean?", "What is the meaning of HTTP 301?"),
        ("可以匯出資料嗎？", "能不能匯出資料？"),
        ("這個 API 需要驗證嗎？", "這個 API 需不需要驗證？"),
        ("前端如何呼叫後端？", "前端要怎麼呼叫後端呢？"),
        ("什麼是快取？", "快取是什麼？"),
    ],
    "order": [
        ("How does TCP differ from UDP?", "What's the difference between UDP and TCP?"),
        ("如何刪除留言？", "留言怎麼刪除？"),
        ("In Django, how do I add a field?", "How do I add a field in Django?"),
        ("Does the plugin support Node 20?", "Is Node 20 supported by the plugin?"),
        ("How do I migrate from MySQL to SQLite?", "How to migrate to SQLite from MySQL"),
        ("如何在 nginx 設定逾時？", "在 nginx 中如何設定逾時？"),
        ("為什麼網站很慢？", "網站為什麼很慢？"),
    ],
}

NEAR_MISSES = {
    "a word that seems empty": [
        ("Is Docker currently free?", "Is Docker ever free?"),
        ("Is the file really deleted?", "Is the file deleted?"),
        ("現在怎麼申請？", "怎麼申請？"),
    ],
    "synonym": [
        ("How do I reduce a string?", "How do I lower a string?"),
        ("如何配置記憶體？", "如何設置記憶體？"),
    ],
    "plural or determiner": [
        ("How do I delete a branch?", "How do I delete my branches?"),
        ("How do I delete the branch?", "How do I delete the branches?"),
        ("如何刪除一個分支？", "如何刪除分支？"),
    ],
    "capitals": [
        ("What is PATH?", "What is path?"),
        ("What is Object?", "what is object"),
        ("Object 是什麼？", "object 是什麼？"),
        ("What does I do in vim?", "What does i do in vim?"),
    ],
    "characters that simplify alike": [("如何做麵？", "如何做面？"), ("什麼是后？", "什麼是後？")],
    "inside quotes": [
        ("What does `a  b` print?", "What does `a b` print?"),
        ("`，` 怎麼輸入？", "`,` 怎麼輸入？"),
    ],
    "who acts": [
        ("Can my data be used?", "Can I use my data?"),
        ("How do you choose a topic?", "How do I choose a topic?"),
        ("管理員怎麼匯出？", "如何匯出管理員？"),
        ("Google 如何設定價格？", "如何在 Google 設定價格？"),
    ],
    "closed set out of its place": [
        ("How do I turn off my phone?", "How do I disable my phone?"),
        ("如何關閉帳號？", "如何停用帳號？"),
        ("如何恢復之前的版本？", "如何恢復前的版本？"),
        ("至是什麼意思？", "到是什麼意思？"),
    ],
    "topic": [("Windows 怎麼安裝？", "如何安裝 Windows？"), ("老師怎麼評價？", "怎麼評價老師？")],
    "number": [("What is 1,000 + 5?", "What is 1.000 + 5?"), ("如何新增三個節點？", "如何新增五個節點？")],
    "symbol": [
        ("What is C?", "What is C++?"),
        ("What does grep -r do?", "What does grep -R do?"),
        ("What does git add . do?", "What does git add do?"),
        ("What is .env?", "What is env?"),
        ("What is x²?", "What is x2?"),
        ("How fast is 10 MB?", "How fast is 10 Mb?"),
        ("What is `users`?", "What is `user`?"),
        ("？是什么意思", "！是什么意思"),
    ],
    "negation": [
        ("Why does the build fail?", "Why doesn't the build fail?"),
        ("Why is the user not active but logged in?", "Why is the user active but not logged in?"),
        ("不是所有用户都能登录吗？", "所有用户都不能登录吗？"),
    ],
    "scope": [
        ("Why do all tests not fail?", "Why don't all tests fail?"),
        ("Can only admins edit posts?", "Can admins only edit posts?"),
        ("Does it work with X and Y or Z?", "Does it work with X and Z or Y?"),
        ("如何只保留一个文件？", "如何只保留文件？"),
    ],
    "role": [
        ("Can admins delete users?", "Can admins be deleted by users?"),
        ("How do I sort a list of dicts?", "How do I sort a dict of lists?"),
        ("What is a test database?", "What is a database test?"),
        ("How do I sort by name and date?", "How do I sort by date and name?"),
        ("How do I search in files?", "How do I search for files?"),
        ("What locks the file?", "What is the lock file?"),
        ("如何把 JSON 轉成 YAML？", "YAML 怎麼轉成 JSON？"),
        ("管理員怎麼刪除文章？", "怎麼刪除管理員的文章？"),
        ("怎么删除测试？", "删除怎么测试？"),
    ],
    "question type": [
        ("How is the password stored?", "How do I store the password?"),
        ("What is a rate limit?", "What is the rate limit?"),
        ("What is my IP?", "What is an IP?"),
        ("List posts", "How do I list posts?"),
        ("什麼是外掛？", "有哪些外掛？"),
        ("怎么还款？", "为什么还款？"),
        ("如何不使用 Docker 部署？", "為什麼不使用 Docker 部署？"),
    ],
    "tense or modality": [
        ("Who is the maintainer?", "Who was the maintainer?"),
        ("Can I restart nginx?", "Do I need to restart nginx?"),
        ("可以匯出資料嗎？", "必須匯出資料嗎？"),
    ],
    "qualifier": [
        ("What is the size?", "What is the actual size?"),
        ("What is Docker?", "What is Docker? Answer in Chinese."),
        ("What is Docker?", "Docker 是什麼？"),
    ],
    "small word as subject": [
        ("What is a for loop?", "What is a loop?"),
        ("What is an A record?", "What is a record?"),
        ("How do I log in?", "How do I log?"),
        ("What does using do in C#?", "What does with do in C#?"),
        ("How do I write hello world in Go?", "How do I write world in Go?"),
        ("What does git switch do?", "What does git move do?"),
        ("什么是会话？", "什么是话？"),
        ("如何比较快照？", "如何快照？"),
        ("怎么去北京？", "怎么来北京？"),
        ("好處的近義詞", "優點的近義詞"),
    ],
    "lookalike": [
        ("How do I set the locale?", "How do I set the local?"),
        ("How do I call getUser?", "How do I call getUsers?"),
        ("What is a container?", "What is contain?"),
        ("how do i open windows", "how do i open a window"),
    ],
    "nothing but small words": [("Why?", "How come?"), ("hi", "thanks"), ("?", "")],
    "pasted code": [("Why does this fail?\nif x:\n  y()", "Why does this fail?\nif x:\ny()")],
}


def cases(table):
    return [pytest.param(a, b, id=kind) for kind, pairs in table.items() for a, b in pairs]


@pytest.mark.parametrize(("a", "b"), cases(REWORDINGS))
def test_a_rewording_is_the_same_question(a, b):
    assert same_question(a, b)
    assert same_question(b, a)
    assert signature(a) == signature(b)


@pytest.mark.parametrize(("a", "b"), cases(NEAR_MISSES))
def test_a_near_miss_is_another_question(a, b):
    assert not same_question(a, b)
    assert not same_question(b, a)


@pytest.mark.parametrize("name", ["cache_pairs.jsonl", "cache_pairs_held_out.jsonl"])
def test_no_benchmark_near_miss_hits_and_most_rewordings_do(name):
    lines = (Path(__file__).parents[3] / "benchmarks" / name).read_text("utf-8").splitlines()
    pairs = [json.loads(line) for line in lines]
    hits = [pair for pair in pairs if same_question(pair["a"], pair["b"])]

    assert [pair for pair in hits if not pair["same"]] == []
    assert len(hits) >= 0.6 * sum(pair["same"] for pair in pairs)


def test_questions_that_differ_in_one_term_do_not_share_a_signature():
    assert len({signature(f"How do I install version {number}?") for number in range(1000)}) == 1000


def test_spacing_inside_backticks_is_not_an_exact_repeat():
    assert entries.normal_form("What does `a  b` print?") != entries.normal_form("What does `a b` print?")


def test_the_end_of_a_long_question_counts():
    log = "Why does this fail? " + "connection refused " * 200

    assert same_question(log + "on 80", log + "on 80?")
    assert not same_question(log + "on 80", log + "on 81")


PIECES = [
    "how ",
    "is ",
    "not ",
    "of ",
    "a ",
    "or ",
    "x ",
    "'s",
    "'",
    "`",
    "\\1",
    "？",
    "怎么",
    "的",
    "和",
    "吗",
]


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.text() | st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_has_a_signature_and_is_the_same_as_itself(text):
    assert re.fullmatch("[0-9a-f]{32}", signature(text))
    assert same_question(text, text)


def test_english_questions_do_not_load_the_chinese_dictionary():
    script = (
        "import sys, chat.cache.meaning as m; m.signature('What is it?'); sys.exit('rjieba' in sys.modules)"
    )

    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
