"""The one list of conditions, which alerts, the log, the overview, `doctor` and `/metrics` all read.

A condition is a function that yields what is wrong now, and nothing when all is well.
"""

import logging
import shutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta

import psycopg
from django.conf import settings
from django.template.defaultfilters import filesizeformat
from django.urls import reverse
from django.utils import timezone

from chat.models import Source
from chat.runtime import loop
from chat.turn import saved_settings
from chat.turn.budget import of_visitors
from observability import extensions
from observability.alerts import storage
from observability.models import Fix, Silence

logger = logging.getLogger(__name__)

FREE_SHARE, PLENTY_BYTES = 0.1, 5 * 2**30
"""A disk is nearly full with less free than both of these."""
BUDGET_SHARE = 0.8
LONGEST_WAIT = timedelta(minutes=15)
OVERVIEW = "/admin/"


@dataclass(frozen=True, slots=True)
class Trouble:
    """All but `error` goes to outside services, so it quotes no visitor, page or error message."""

    headline: str
    advice: str
    """Plain text, with names in backticks."""
    recovery: str
    """The headline for when it is over. It also tells one of a condition's troubles from another."""
    path: str = OVERVIEW
    error: str = ""
    """For `doctor` and the log."""

    def __str__(self) -> str:
        return " ".join(filter(None, (self.headline, self.advice, self.error and f"({self.error})")))


Condition = Callable[[], Iterator[Trouble]]


def database() -> Iterator[Trouble]:
    try:
        loop.wait(storage.rehearse())
    except psycopg.Error as error:
        yield Trouble(
            "Questions cannot be stored, so visitors get errors.",
            "Postgres is down, out of space or refusing writes.",
            "Questions can be stored again.",
            "/healthz",
            error.diag.message_primary or str(error),
        )


def disk() -> Iterator[Trouble]:
    folders = settings.ASKAI_HOME, settings.ASKAI_HOME / "postgres"  # The second may be a volume of its own.
    for folder in filter(lambda folder: folder.exists(), folders):
        _, used, free = shutil.disk_usage(folder)
        if free < min(FREE_SHARE * (used + free), PLENTY_BYTES):
            yield Trouble(
                "The disk is nearly full.",
                f"`{folder}` has {filesizeformat(free)} free. On a full disk, no question is answered.",
                "The disk has room again.",
            )
            return


def provider_key() -> Iterator[Trouble]:
    from observability.alerts import answers  # Every command imports this list, but needs no pipeline.

    for model, turn in answers.refused_models().items():
        yield Trouble(
            f"The provider refuses the key for {model}.",
            "Replace the key, then try it with `askai ask`. This clears once the model has answered.",
            f"The provider no longer refuses the key for {model}.",
            reverse("admin:chat_chatlog_change", args=[turn]),
        )


def degraded_answers() -> Iterator[Trouble]:
    from observability.alerts import answers

    if counts := answers.many_degraded():
        yield Trouble(
            "Many answers are degraded.",
            "{} of the last {} fell back to quotes, or failed. Each run’s page says why.".format(*counts),
            "Answers are no longer degraded.",
            reverse("admin:chat_chatlog_changelist", query={"scope__exact": "production", "kind": "trouble"}),
        )


def source_sync() -> Iterator[Trouble]:
    for source in Source.objects.exclude(error="").order_by("name"):
        yield Trouble(
            f"The source {source.name} failed to sync.",
            "Answers may rest on old pages. `askai sources` shows the error.",
            f"The source {source.name} no longer fails to sync.",
            reverse("admin:chat_source_change", args=[source.pk]),
            source.error,
        )


def budget() -> Iterator[Trouble]:
    visitors = of_visitors(loop.wait(saved_settings.current()))
    limit, used, is_spent = visitors.limit, visitors.used(), visitors.is_spent()
    if is_spent or 0 < BUDGET_SHARE * limit <= used:
        yield Trouble(
            f"Today’s token budget is {'spent' if is_spent else 'nearly spent'}.",
            f"{used:,} of {limit:,} tokens are used. Past the budget, answers are quotes until midnight UTC."
            " Raise `daily_token_budget` to allow more.",
            "The token budget has room again.",
            reverse("admin:chat_ragsettings_changelist"),
        )


def fixes() -> Iterator[Trouble]:
    broken = list(Fix.in_trouble().only("pk"))
    for fix in broken:
        yield Trouble(
            "A fix needs a look." if len(broken) == 1 else f"{len(broken):,} fixes need a look.",
            "A check has failed, or the page behind a written answer has changed. `askai fixes` says which.",
            f"{fix} no longer needs a look.",
            reverse("admin:observability_fix_changelist", query={"show": "trouble"}),
        )


def later_work() -> Iterator[Trouble]:
    minutes = LONGEST_WAIT // timedelta(minutes=1)
    for worker in Silence.objects.filter(length__gt=LONGEST_WAIT).order_by("pk"):
        yield Trouble(
            f"Later work is stuck: the {worker.pk} worker is silent.",
            f"It has taken no task for over {minutes} minutes. Check that it, beat and Redis are running.",
            f"The {worker.pk} worker is taking tasks again.",
        )
    for name, measure in extensions.backlogs.allowed(lambda permission: True).items():
        if (backlog := measure()) and backlog.oldest and timezone.now() - backlog.oldest > LONGEST_WAIT:
            yield Trouble(
                f"Later work is stuck: {name}.",
                f"{backlog.waiting:,} waiting, the oldest for over {minutes} minutes.",
                f"Later work is moving again: {name}.",
                backlog.url or OVERVIEW,
                backlog.problem,
            )


OF_MACHINE: dict[str, Condition] = {"database": database, "disk": disk}
"""These can be judged, and must be told, without Postgres."""
OF_SITE: dict[str, Condition] = {
    "provider_key": provider_key,
    "degraded_answers": degraded_answers,
    "source_sync": source_sync,
    "budget": budget,
    "later_work": later_work,
    "fixes": fixes,
    # `shadow`, which this app may not import, adds "cases".
}


def every() -> dict[str, Condition]:
    return OF_MACHINE | OF_SITE


def survey(conditions: Mapping[str, Condition]) -> dict[str, list[Trouble]]:
    """What each finds. One that cannot be judged is left out, so that it neither breaks nor recovers."""
    found = {}
    for name, condition in conditions.items():
        try:
            found[name] = list(condition())
        except Exception:
            logger.exception("The condition %s could not be judged", name)
    return found
