import uuid

import pytest
from django.core.management import call_command

from chat.models import Source
from observability.models import Export, Feedback, Fix
from shadow.evaluation import saved
from shadow.models import SavedCase, SavedDataset, SavedEvaluation, ShadowRun
from shadow.runs import worker
from tests.support.keys import new_key
from tests.support.model_server import GOOD_CRITIQUE

SECRET = str(uuid.uuid4())
QUOTED = "upstream-detail"  # In the body of each of the scripted provider's errors.


@pytest.fixture
def retried(site, visitor, with_model):
    """A turn whose first two drafts were rejected, one by each gate."""
    doubted = GOOD_CRITIQUE | {"ungrounded_claims": ["ETFs never lose money"]}
    with_model.script(
        writer=["A stray citation. [9]", "ETFs never lose money. [1]", "An ETF trades like a share. [1]"],
        critic=[doubted, GOOD_CRITIQUE],
    )
    return visitor.ask("What is an ETF?", "chat-1").log


@pytest.fixture
def records(site, visitor, with_model, configure):
    """One of each record that can hold a thread's secret, a provider's error or a part of a prompt."""
    configure(shadow_mode_enabled=True, context_window_tokens=256, checkpoint_threshold_ratio=0)
    turn = visitor.ask("How is sourdough baked?").log
    visitor.ask("How is sourdough baked?")
    call_command("fix", turn.trace_id, "--answer", "In an oven.")
    Fix.objects.update(state=Fix.State.BROKEN, problem=f"HTTP 400: {QUOTED}")
    visitor.ask("How do I install Docker?")
    configure(instructions="House rules")
    with_model.script(writer=[400])
    degraded = visitor.ask("What is an ETF?", SECRET).log
    worker.run_pending()
    ShadowRun.objects.update(error=f"HTTP 400: {QUOTED}", judge_error=f"HTTP 400: {QUOTED}")
    dataset = SavedDataset.objects.create(name="cases")
    SavedCase.objects.create(dataset=dataset, question="What is an ETF?", turn=degraded)
    SavedEvaluation.objects.create(dataset=dataset)
    with_model.script(writer=[400])
    saved.run_pending()
    for engine in ("leaky", "crashing"):
        configure(pipeline_engine=f"tests.support.engines.{engine}")
        visitor.ask("And its fee?", SECRET)
    configure(pipeline_engine="builtin", instructions="", daily_token_budget=1)
    Export.objects.create(turn=degraded, error=f"HTTP 400: {QUOTED}")
    Feedback.objects.create(turn=degraded, rating="down")
    Source.objects.update(error="Unreadable")
    new_key("script", "--staff")
    return degraded
