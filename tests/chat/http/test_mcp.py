import asyncio
import subprocess
import sys
from contextlib import suppress

import httpx
import pytest

from chat.corpus.fixes import rules
from chat.corpus.index import store
from chat.http import search_api
from chat.models import ChatLog, Counter
from chat.pipeline import builtin
from tests.support.agent import Agent
from tests.support.chat import PAGES, SITE, eventually
from tests.support.keys import bearer, new_key

QUESTION = "What is an ETF?"
LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
ACCEPT = {"Accept": "application/json, text/event-stream"}
both_protocols = pytest.mark.parametrize("mode", ["auto", "legacy"])


@pytest.fixture
def agent(server, site):
    return Agent(server)


@both_protocols
def test_an_agent_searches_reads_and_asks_with_no_key(server, site, configure, mode):
    configure(site_name="Fund Notes")
    agent = Agent(server, mode=mode)
    assert list(agent.tools()) == ["search", "read_page", "ask"]
    assert "Fund Notes" in agent.connected(lambda client: asyncio.sleep(0, client.instructions))
    found = agent.call("search", query="expense ratio")["results"][0]
    assert found["url"] == f"{SITE}/etf/#part-1"
    page = agent.text("read_page", url=found["url"])
    assert all(text in page for text in PAGES["etf"])

    first = agent.call("ask", question=QUESTION)
    second = agent.call("ask", question="What is its yearly fee called?", thread_id=first["thread_id"])
    assert "expense ratio" in second["answer"]
    assert second["sources"] == [{"title": QUESTION, "url": f"{SITE}/etf/"}]
    assert ChatLog.objects.get(pk=second["trace_id"]).input_turns == [first["trace_id"]]


def test_an_agent_shares_the_cache_and_the_limits_of_its_address(
    agent, visitor, server, configure, monkeypatch
):
    configure(visitor_daily_limit=2)
    agent.call("ask", question=QUESTION)
    assert visitor.ask(QUESTION).done.items() >= {"cached": True, "remaining": 0}.items()
    assert "today's 2 questions" in agent.error("ask", question=QUESTION)
    assert Agent(server, new_key("bot")).call("ask", question=QUESTION)["remaining"] == 999
    monkeypatch.setattr(search_api, "PER_MINUTE", 0)
    assert "requests a minute" in agent.error("search", query="etf")


def test_what_is_excluded_cannot_be_read(agent):
    exclusions = rules.Exclusion(1, f"{SITE}/docker/"), rules.Exclusion(2, f"{SITE}/etf/#part-1")
    with store.writing() as state:
        rules.publish(state, rules.Rules(exclusions=exclusions))
    assert "No indexed page" in agent.error("read_page", url=f"{SITE}/docker/")
    page = agent.text("read_page", url="/etf/")
    assert ("expense ratio" in page, "dividends" in page) == (False, True)


def test_a_long_page_is_read_in_parts_that_lose_nothing(agent, site):
    paragraphs = [f"Paragraph {n}. {'Words. ' * 100}".strip() for n in range(40)]
    site.write("long", "Long", *paragraphs)
    first, second = (agent.text("read_page", url="/long/", part=part) for part in (1, 2))
    assert first.endswith("Ask for part 2 to read on.)")
    assert [(first + second).count(paragraph) for paragraph in paragraphs] == [1] * 40
    assert "ends with part 2" in agent.error("read_page", url="/long/", part=3)


def test_bad_arguments_are_errors_that_name_the_cause(agent):
    assert "empty" in agent.error("ask", question=" ")
    assert "4000" in agent.error("ask", question="x" * 4001)
    assert "NUL" in agent.error("search", query="a\0")
    assert "No indexed page" in agent.error("read_page", url="https://elsewhere.example/etf/\0")
    assert not ChatLog.objects.exists()


def test_a_bad_key_and_a_strangers_page_are_refused_before_the_protocol(server, site):
    def post(headers):
        return httpx.post(f"{server}/mcp", json=LIST_TOOLS, headers=ACCEPT | headers)

    assert post(bearer("wrong")).status_code == 401
    assert post({"Origin": "https://evil.example"}).status_code == 403
    assert post({"Host": "evil.example"}).status_code == 400
    assert post({"Origin": SITE}).headers["Access-Control-Allow-Origin"] == SITE
    assert httpx.get(f"{server}/mcp", headers=ACCEPT).status_code == 405


@both_protocols
def test_an_agent_that_leaves_has_abandoned_its_turn_and_is_not_refunded(server, site, monkeypatch, mode):
    running = []

    async def never(run):
        running.append(True)
        await asyncio.Future()

    async def leave(client):
        asking = asyncio.create_task(client.call_tool("ask", {"question": QUESTION}))
        await asyncio.to_thread(eventually, lambda: running)
        asking.cancel()
        with suppress(asyncio.CancelledError):
            await asking

    monkeypatch.setattr(builtin, "answer", never)
    Agent(server, mode=mode).connected(leave)
    assert eventually(ChatLog.objects.exclude(status="running").first).status == "abandoned"
    assert Counter.objects.get(name__startswith="questions:").used == 1


def test_the_sdk_is_not_imported_until_an_agent_calls():
    script = "import sys, askai.asgi, askai.urls; sys.exit('mcp' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
