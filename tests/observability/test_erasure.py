import asyncio
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone

from chat.models import CacheEntry, ChatLog, Thread
from chat.runtime import loop
from observability import investigations, retention
from observability.erasure import ERASED
from observability.expectations import Expectation
from observability.models import Export
from shadow.models import SavedDataset
from shadow.tasks import run_shadows
from tests.support.chat import eventually
from tests.support.tables import tables_holding

pytestmark = pytest.mark.usefixtures("site", "with_model")
PRIVATE = "What is the yearly fee of an ETF called, asks Zebulon?"
COMMON = "What is the yearly fee of an ETF called?"
ANSWER = "Zebulon, it is called the expense ratio. [1]"


@pytest.fixture(autouse=True)
def _exports_are_queued(settings, server):
    settings.LANGFUSE_BASE_URL = server  # No worker runs here, so nothing is sent to it.
    settings.LANGFUSE_PUBLIC_KEY = settings.LANGFUSE_SECRET_KEY = "key"


def erase(*arguments):
    call_command("erase_thread", *arguments, stdout=(out := StringIO()))
    return out.getvalue()


def save_case(turn):
    dataset = SavedDataset.objects.create(name="cases")
    return dataset.cases.create(question=turn.question, turn=turn, thread=turn.thread)


def test_no_table_keeps_a_word_of_an_erased_thread(visitor, staff, models, configure, admin_client):
    configure(checkpoint_threshold_ratio=0, shadow_mode_enabled=True)
    bystander, secret = visitor.ask("How do I install Docker?"), str(uuid.uuid4())
    run_shadows()
    models.script(writer=[ANSWER])
    first = visitor.ask(PRIVATE, secret)
    visitor.ask("Does an ETF pay dividends?", secret)
    staff.ask("What is a leveraged ETF?", secret)
    visitor.http.post("/api/feedback", json={"trace_id": first.trace_id, "rating": "down", "note": "Zebulon"})
    investigations.queue(first.log, Expectation(text="Zebulon"))
    investigations.run_pending()
    models.script(writer=[ANSWER])
    run_shadows()
    save_case(first.log)
    evict = reverse("admin:chat_cacheentry_delete", args=[first.log.cache_entries.get().pk])
    admin_client.post(evict, {"post": "yes"})
    models.script(writer=[ANSWER])
    visitor.ask(PRIVATE, secret)
    copies = {"chat_logs", "recordings", "checkpoints", "threads", "feedback", "investigations"}
    assert tables_holding("Zebulon") >= copies | {"django_admin_log", "shadow_runs", "dataset_cases"}

    erase(secret)

    assert tables_holding("Zebulon") == tables_holding(secret) == set()
    assert (
        ChatLog.objects.get() == Export.objects.get().turn == CacheEntry.objects.get().turn == bystander.log
    )


def test_an_answer_served_to_others_goes_and_their_own_words_stay(new_visitor, staff, models, configure):
    owner, other = new_visitor(), new_visitor("127.0.0.2")
    models.script(writer=[ANSWER])
    owner.ask(COMMON, "mine")
    configure(checkpoint_threshold_ratio=0)
    hit = other.ask(COMMON, "theirs")
    staff.ask("What is a leveraged ETF?", "theirs")
    follow_up = other.ask("Does an ETF pay dividends?", "theirs")
    unrelated = other.ask("How do I install Docker?")
    assert tables_holding("Zebulon") == {"chat_logs", "recordings", "checkpoints", "threads", "cache_entries"}

    erase("mine")

    assert tables_holding("Zebulon") == set()
    assert (hit.log.question, hit.log.answer, follow_up.log.answer) == (COMMON, ERASED, follow_up.text)
    assert unrelated.log.recording
    assert not other.ask(COMMON).cached
    assert other.ask("What is sourdough?", "theirs").outcome == "answered"


def test_a_dataset_case_outlives_its_pruned_log_and_can_still_be_erased(visitor):
    save_case(visitor.ask(PRIVATE, "mine").log)
    for model in (ChatLog, Thread):
        model.objects.update(created_at=timezone.now() - timedelta(days=400))
    retention.prune()
    assert tables_holding("Zebulon") == {"dataset_cases"}

    erase("mine")
    assert tables_holding("Zebulon") == set()


def test_it_lists_what_remains_elsewhere(visitor):
    sent, unsent = (visitor.ask(text, "mine") for text in (COMMON, "What is sourdough?"))
    key = sent.log.thread_id.hex
    Export.objects.filter(turn=sent.trace_id).delete()

    report = erase("mine")

    assert all(
        line in report for line in ("chat logs: 2", f"session {key}", f"trace {sent.trace_id}", "backups")
    )
    assert unsent.trace_id not in report


def test_a_dry_run_says_the_same_and_erases_nothing(visitor):
    visitor.ask(PRIVATE, "mine")
    before = tables_holding("Zebulon")

    planned = erase("mine", "--dry-run")

    assert tables_holding("Zebulon") == before
    assert planned.splitlines()[1:] == erase("mine").splitlines()[1:]


def test_an_unknown_or_shared_id_erases_nothing(new_visitor):
    keys = [
        new_visitor(address).ask(COMMON, "same").log.thread_id.hex for address in ("127.0.0.1", "127.0.0.2")
    ]
    with pytest.raises(CommandError, match="No thread"):
        erase("other")
    with pytest.raises(CommandError, match=keys[0]):
        erase("same")

    erase(keys[1])
    assert Thread.objects.get().pk.hex == keys[0]


def test_a_turn_that_is_running_does_not_bring_its_thread_back(visitor, models):
    erased = asyncio.Event()

    async def slowly():
        await erased.wait()
        return ANSWER

    models.script(writer=[slowly])
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(visitor.ask, PRIVATE, "mine")
        eventually(lambda: models.calls)
        erase("mine")
        loop.home().call_soon_threadsafe(erased.set)
        assert reply.result().names[-1] == "error"

    assert tables_holding("Zebulon") == set()
    assert not Thread.objects.exists()
