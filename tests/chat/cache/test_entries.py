import asyncio
from datetime import timedelta

import pytest
from django.utils import timezone

from chat.cache import entries, lookup
from chat.corpus.index import store, vectors
from chat.models import CacheEntry
from chat.providers import embedding
from chat.turn import sweep

pytestmark = pytest.mark.usefixtures("site")
QUESTION = "How do I install Docker?"
CATALOGUE = "What articles do you have about sourdough?"


def test_a_hit_is_one_token_and_done_and_links_to_its_origin(visitor, with_model):
    first = visitor.ask(QUESTION)
    with_model.reset()
    embedding.forget()

    again = visitor.ask(f"  {QUESTION}\n")

    assert again.names == ["token", "done"]
    assert (again.text, again.cached, again.outcome) == (first.text, True, "answered")
    assert (again.done["usage"], again.done["remaining"]) == ({"input": 0, "output": 0}, 48)
    assert (with_model.calls, with_model.embedded) == ([], [])
    log = again.log
    assert (log.cache_entry, log.cached_from, log.cache_similarity) == (
        CacheEntry.objects.get(),
        first.log,
        1,
    )
    assert not log.steps.exists()


def test_a_rewording_hits_and_logs_its_similarity(visitor):
    visitor.ask("How do I install Docker with the package manager?")

    reworded = visitor.ask("How can I install Docker with the package manager?")

    assert reworded.cached
    assert 0.8 < reworded.log.cache_similarity < 1


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        (
            "How do I install Docker 20 with the package manager?",
            "How do I install Docker 21 with the package manager?",
        ),
        (
            "How do I install Docker with the package manager?",
            "How do I install Docker without the package manager?",
        ),
        ("How do I install Docker?", "How do I install Docker Compose?"),
        ("Install Docker with this?\na:\n  b: 1", "Install Docker with this?\na:\nb: 1"),
        ("How do I install Docker?", "How do I install Docker? Answer in Chinese."),
        ("ETF 是在交易所買賣的基金嗎？", "ETF 是在交易所买卖的基金吗？"),
        ("ETF 是在交易所買賣的基金嗎？", "ETF 不是在交易所買賣的基金嗎？"),
    ],
)
def test_a_near_miss_is_a_miss_at_any_threshold(visitor, configure, stored, asked):
    configure(semantic_cache_threshold=0)
    visitor.ask(stored)
    assert CacheEntry.objects.exists()

    assert not visitor.ask(asked).cached


def test_only_sound_answers_are_stored(visitor, staff, with_model, configure):
    assert visitor.ask("Who painted the Sistine Chapel ceiling?").outcome == "declined"
    assert staff.ask(QUESTION, cacheMode="bypass").outcome == "answered"
    assert staff.ask(QUESTION, traceScope="eval").outcome == "answered"
    with_model.script(writer=[401])
    assert visitor.ask(QUESTION, "thread").outcome == "degraded"
    assert visitor.ask("How does sourdough bread rise?", "thread").outcome == "answered"
    configure(hyde_enabled=True, multi_query_enabled=True)
    with_model.script(hyde=[401], multi_query=[{"queries": []}, "no JSON here"])
    assert [visitor.ask(QUESTION).outcome for _ in range(2)] == ["answered"] * 2

    assert not CacheEntry.objects.exists()


def test_bypass_does_not_read(visitor, staff):
    visitor.ask(QUESTION)

    assert (staff.ask(QUESTION).cached, staff.ask(QUESTION, cacheMode="bypass").cached) == (True, False)


def test_with_history_only_the_threads_opening_question_hits(visitor):
    other = "How does sourdough bread rise?"
    visitor.ask(other)
    visitor.ask(QUESTION, "thread")

    assert (visitor.ask(other, "thread").cached, visitor.ask(QUESTION, "thread").cached) == (False, True)


def test_an_edit_retires_its_answers_and_no_others(visitor, site):
    other = "How does sourdough bread rise?"
    visitor.ask(QUESTION), visitor.ask(other)

    site.write("docker", "Installing Docker", "Install Docker with the convenience script.")

    fresh = visitor.ask(QUESTION)
    assert not fresh.cached
    assert "convenience script" in fresh.text
    assert visitor.ask(QUESTION).text == fresh.text
    assert visitor.ask(other).cached
    assert len({entry.index_version for entry in CacheEntry.objects.all()}) == 1


def test_a_deleted_page_is_never_served_again(visitor, site):
    visitor.ask(QUESTION)
    site.delete("docker")

    assert visitor.ask("How can I install Docker?").outcome == "declined"
    assert visitor.ask(QUESTION).outcome == "declined"


def test_a_new_page_retires_a_catalogue_even_before_it_has_vectors(visitor, site):
    assert visitor.ask(CATALOGUE).slugs == ["sourdough"]

    store.apply(site.source, [site.document("starter", "A sourdough starter", "Feed the sourdough daily.")])

    assert sorted(visitor.ask(CATALOGUE).slugs) == ["sourdough", "starter"]


def test_an_ingest_that_lands_while_the_answer_is_written_retires_it(visitor, site, with_model):
    async def slow_draft():
        await asyncio.to_thread(site.in_thread, "docker", "Installing Docker", "Install Docker by script.")
        return "Use the package manager. [1]"

    with_model.script(writer=[slow_draft])

    assert visitor.ask(QUESTION).outcome == "answered"
    assert not visitor.ask(QUESTION).cached


@pytest.mark.parametrize(
    "change", [{"critic_enabled": False}, {"writer_model": "other"}, {"hyde_enabled": True}]
)
def test_settings_that_shape_answers_retire_them(visitor, with_model, configure, change):
    visitor.ask(QUESTION)
    configure(visitor_daily_limit=99)
    assert visitor.ask(QUESTION).cached

    configure(**change)

    assert not visitor.ask(QUESTION).cached


def test_new_prompts_or_a_new_embedding_model_retire_answers(visitor, settings, monkeypatch):
    visitor.ask(QUESTION)
    settings.ASKAI_EMBEDDING_MODEL = "another"
    vectors.fill()
    assert not visitor.ask(QUESTION).cached
    assert visitor.ask(QUESTION).cached

    monkeypatch.setattr(entries, "PROMPTS_HASH", "edited")
    entries._address.cache_clear()  # Prompts change with a restart.

    assert not visitor.ask(QUESTION).cached
    entries._address.cache_clear()


def test_an_expired_entry_is_replaced(visitor):
    visitor.ask(QUESTION)
    CacheEntry.objects.update(created_at=timezone.now() - timedelta(days=8))

    assert [visitor.ask(QUESTION).cached for _ in range(2)] == [False, True]


def test_a_turn_whose_entry_has_expired_is_held_to_the_budget(visitor, with_model, configure, monkeypatch):
    configure(daily_token_budget=200)
    visitor.ask(QUESTION)
    monkeypatch.setattr(lookup.Entry, "has_expired", lambda entry, config: True)

    assert visitor.ask(QUESTION).outcome == "degraded"


def test_the_sweep_keeps_the_newest_entries(visitor, configure):
    for question in (QUESTION, "How does sourdough bread rise?", "What is an ETF?"):
        visitor.ask(question)
    configure(cache_max_entries=1)

    sweep.sweep()

    assert CacheEntry.objects.get().question == "What is an ETF?"


def test_staff_can_search_entries_see_their_hits_and_evict_them(visitor, admin_client):
    visitor.ask(QUESTION), visitor.ask("What is an ETF?")
    hit = visitor.ask(QUESTION)

    page = admin_client.get("/admin/chat/cacheentry/", {"q": "docker"})
    (entry,) = page.context["cl"].result_list
    assert entry.served == 1
    admin_client.post("/admin/chat/cacheentry/", {"action": "evict", "_selected_action": [entry.pk]})

    assert not visitor.ask(QUESTION).cached
    assert hit.log.cached
