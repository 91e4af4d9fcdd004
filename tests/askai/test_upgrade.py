"""A backup that release 0.1.0 (commit 5ffec68) made, restored by today's commands.

It holds a blog of three pages and six turns: two quoted, one declined, a scripted model's answer and its
follow-up, and a cache hit. The follow-up has a checkpoint, a shadow run, a complaint, a saved case, a replay
and a diagnosis. Its secret key and provider key were made up for it.
"""

import json
import re
from pathlib import Path

import httpx
import pytest
from selectolax.lexbor import LexborHTMLParser

from askai.embedded.postgres import Postgres
from tests.support.installation import Installation, until

BACKUP = Path(__file__).parent / "fixtures/backup-0.1.0.tar"
FOLLOW_UP = "And how long should I steep it?"
FILLED = {
    *("sources", "pages", "passages", "postings", "vectors", "rag_settings", "provider_keys", "auth_user"),
    *("threads", "chat_logs", "steps", "recordings", "checkpoints", "cache_entries", "counters", "exports"),
    *("feedback", "investigations", "shadow_runs", "datasets", "dataset_cases"),
}


def tables(askai):
    names = [name for (name,) in askai.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")]
    return {name: [row for (row,) in askai.sql(f'SELECT to_jsonb(t) FROM "{name}" t')] for name in names}


@pytest.fixture(scope="module")
def upgrade(tmp_path_factory, _model_server):
    """The installation, and its tables before and after the migrations."""
    variables = {"ASKAI_MODEL": "scripted", "ASKAI_MODEL_BASE_URL": _model_server.url}
    variables |= {"ASKAI_EMBEDDING_MODEL": "scripted", "ASKAI_EMBEDDING_BASE_URL": _model_server.url}
    with Installation(tmp_path_factory.mktemp("upgrade") / "home", **variables) as askai:
        askai.run("restore", BACKUP)
        with Postgres(askai.home).lease():
            before = tables(askai)
            askai.run("migrate")
            after = tables(askai)
            # No worker runs, as it would prune these turns once they are old enough.
            web = askai.start("web", "--port", "0")
            askai.url = until((askai.home / "address").exists) and (askai.home / "address").read_text()
            until(askai.healthy)
            yield askai, before, after
            web.terminate()
            web.wait()


@pytest.fixture
def askai(upgrade):
    return upgrade[0]


@pytest.fixture
def turns(upgrade):
    return upgrade[1]["chat_logs"]


def test_every_row_survives_the_migrations(upgrade):
    _, before, after = upgrade
    assert {name for name, rows in before.items() if rows} >= FILLED
    for name, rows in before.items():
        for row in rows:  # A later release may add and drop columns, but not change what it keeps.
            assert any((row | new) == (new | row) for new in after[name]), (name, row)


def test_every_turn_is_shown_and_diagnosed(askai, turns):
    assert len(turns) == 6
    for turn in turns:
        shown = json.loads(askai.run("show_run", turn["id"]).stdout)
        assert (shown["question"], shown["answer"]) == (turn["question"], turn["answer"])
    (follow_up,) = (turn for turn in turns if turn["question"] == FOLLOW_UP)
    assert json.loads(askai.run("diagnose", follow_up["id"], "--json").stdout)["cause"]


def test_every_recording_opens_and_its_replay_reaches_a_verdict(askai, turns):
    """Not always `identical`: a pipeline that has changed since may ask for what was never recorded."""
    verdicts = []
    for thread in {turn["thread_id"] for turn in turns}:
        report = json.loads(askai.run("replay_thread", thread, "--json", check=False).stdout)
        verdicts += [turn["verdict"] for turn in report["turns"]]
    assert len(verdicts) == len(turns)
    assert set(verdicts) <= {"identical", "differs", "diverged"}


def test_the_console_opens_every_list_and_row(askai):
    cookie = {"Cookie": askai.run("admin_cookie").stdout.strip()}
    pages, pending = {}, {"/admin/"}
    with httpx.Client(base_url=askai.url, headers=cookie, follow_redirects=True, timeout=60) as staff:
        while pending:
            response = staff.get(path := pending.pop())
            assert response.status_code == 200, path
            pages[path] = response.text
            links = (link.attributes["href"] for link in LexborHTMLParser(response.text).css("a[href]"))
            pending |= {link for link in links if re.fullmatch(r"/admin/[\w/-]+", link)} - pages.keys()

    def shown_under(prefix):
        return "".join(text for path, text in pages.items() if path.startswith(f"/admin/{prefix}/"))

    assert "烏龍茶應該放在密封罐裡保存" in shown_under("chat/page")
    assert "Steep it for two minutes." in shown_under("chat/chatlog")
    assert "It left out the second steeping." in shown_under("observability/review")
    assert FOLLOW_UP in shown_under("shadow/shadowrun")
    assert "three times" in shown_under("shadow/savedcase")


def test_a_thread_goes_on_with_its_history_the_old_index_and_the_stored_key(askai, upgrade, models):
    (turn,) = (turn for turn in upgrade[1]["chat_logs"] if turn["question"] == FOLLOW_UP)
    (thread,) = (thread for thread in upgrade[1]["threads"] if thread["id"] == turn["thread_id"])
    models.script(planner=[{"standalone_question": "How many times can green tea leaves be steeped?"}])

    request = {"message": "How many times can I do that?", "thread_id": thread["name"]}
    stream = httpx.post(f"{askai.url}/api/chat", json=request, timeout=60).text

    assert "https://blog.example/tea/" in stream
    assert FOLLOW_UP in models.prompts("planner")[0]
    assert {call.headers["Authorization"] for call in models.calls} == {"Bearer key-entered-in-the-admin"}
