"""Fixtures for tests that ask questions: a small site, its visitors and its staff."""

import time

import pytest
from django.db import connection

from chat.corpus import profile
from chat.corpus.documents import Chunk, Document
from chat.corpus.index import store, vectors
from chat.http import origins
from chat.models import Page, Source
from chat.pipeline import builtin
from chat.pipeline.run import Outcome, RunResult
from chat.text.scripts import detect
from chat.turn import saved_settings
from tests.support.visitor import Visitor

SITE = "https://blog.example"
PAGES = {
    "etf": (
        "What is an ETF?",
        "An ETF is a fund that trades on an exchange like a share. Most ETFs track an index.",
        "The yearly fee of an ETF is called its expense ratio, and is taken from the fund's assets.",
        "An ETF pays out the dividends of its holdings, or reinvests them.",
    ),
    "leveraged": (
        "Leveraged ETFs",
        "A leveraged ETF aims at twice the daily return of its index. It resets every day.",
    ),
    "sourdough": ("Baking sourdough", "Sourdough bread rises on wild yeast. Bake it at 230 degrees."),
    "docker": ("Installing Docker", "Install Docker with the package manager, then start its daemon."),
    "etf-zh": ("什麼是 ETF", "ETF 是在交易所買賣的基金，多半追蹤一個指數。"),
    "leveraged-zh": ("正2 是什麼", "正2 是槓桿型 ETF，目標是指數單日報酬的兩倍，並且每天重設。"),
}


class Site:
    def __init__(self):
        self.source = Source.objects.create(name="blog", location="blog", base_url=SITE)

    def document(self, slug, title, *paragraphs, **fields):
        chunks = tuple(Chunk((), f"part-{n}" if n else "", text) for n, text in enumerate(paragraphs))
        language = detect(" ".join(paragraphs))
        return Document(f"{slug}.md", f"{SITE}/{slug}/", slug, title, language, slug, chunks, **fields)

    def store(self, *documents):
        store.apply(self.source, documents)
        vectors.fill(lambda done, total: None)

    def write(self, slug, title, *paragraphs, **fields):
        self.store(self.document(slug, title, *paragraphs, **fields))

    def in_thread(self, *page):
        """`write`, for a thread that must not leave its connection open."""
        self.write(*page)
        connection.close()

    def delete(self, *slugs):
        store.apply(self.source, [], Page.objects.filter(slug__in=slugs).values_list("pk", flat=True))


def eventually(condition, seconds=10):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


@pytest.fixture(autouse=True)
def _nothing_remembered():
    saved_settings.forget()
    origins.forget()
    profile.forget()


@pytest.fixture
def configure(transactional_db):
    """Saves RAG settings: `configure(critic_enabled=False)`. The reranker, a real model, starts off."""
    saved_settings.save(reranker_enabled=False)
    return saved_settings.save


@pytest.fixture
def site(configure):
    site = Site()
    site.store(*(site.document(slug, *page) for slug, page in PAGES.items()))
    return site


@pytest.fixture
def new_visitor(server, configure):
    """Makes a client: `new_visitor("127.0.0.2")` comes from another address."""
    made = []

    def make(*address, **headers):
        made.append(Visitor(server, *address, **headers))
        return made[-1]

    yield make
    for client in made:
        client.http.close()


@pytest.fixture
def visitor(new_visitor):
    return new_visitor()


@pytest.fixture
def staff(new_visitor, admin_client):
    return new_visitor(Cookie=f"session={admin_client.cookies['session'].value}")


@pytest.fixture
def small_talk(monkeypatch):
    """Whatever is asked, the pipeline takes it for small talk."""

    async def greet(run):
        return RunResult("Hello!", Outcome.SMALL_TALK, run.question)

    monkeypatch.setattr(builtin, "answer", greet)
