"""The metrics, by name."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import accumulate

from django.utils import timezone
from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from chat.corpus.index import vectors
from chat.models import CacheEntry, ChatLog, Page
from chat.runtime import loop
from chat.turn import budget, saved_settings
from observability import extensions
from observability.alerts import conditions
from observability.metrics import totals
from observability.metrics.totals import BOUNDS_MS, Groups
from observability.models import Export, Feedback

Labels = tuple[str, ...]


class SiteCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        found = conditions.survey(conditions.OF_MACHINE)
        if found.get("database"):  # Even reading the totals takes a write.
            yield _alerts(found)
            return
        yield _alerts(found | conditions.survey(conditions.OF_SITE))
        groups = totals.read()
        yield from _counters(groups)
        yield _durations(groups)
        yield from _state()
        yield from _backlogs()


def _alerts(found: Mapping[str, list[conditions.Trouble]]) -> Metric:
    family = GaugeMetricFamily("askai_alert", "1 while something is wrong.", labels=["condition"])
    for name, troubles in found.items():
        family.add_metric([name], int(bool(troubles)))
    return family


def _counters(groups: Groups) -> Iterator[Metric]:
    turns, tokens, failures = Counter[Labels](), Counter[Labels](), Counter[Labels]()
    # Prometheus sees no increase in a series' first sample, so those to alert on exist from the start.
    failures["production",] = 0
    for status in (ChatLog.Status.FAILED, ChatLog.Status.INTERRUPTED):
        turns["production", status, "none", "false"] = 0
    for kind, sums in groups.items():
        turns[kind.scope, kind.status, kind.outcome or "none", str(kind.cached).lower()] += sums.turns
        tokens[kind.scope, "input"] += sums.tokens_in
        tokens[kind.scope, "output"] += sums.tokens_out
        failures[kind.scope,] += sums.failures
    yield _counter("turns", "Turns that have ended.", ("scope", "status", "outcome", "cached"), turns)
    yield _counter("model_tokens", "Model tokens used by turns.", ("scope", "direction"), tokens)
    yield _counter("provider_failures", "Model calls that failed in turns.", ("scope",), failures)


def _counter(name: str, about: str, labels: Labels, counts: Mapping[Labels, int]) -> Metric:
    family = CounterMetricFamily(f"askai_{name}", about, labels=labels)
    for values, count in sorted(counts.items()):
        family.add_metric(values, count)
    return family


def _durations(groups: Groups) -> Metric:
    counts: defaultdict[Labels, list[int]] = defaultdict(lambda: [0] * (len(BOUNDS_MS) + 1))
    seconds: defaultdict[Labels, float] = defaultdict(float)
    for kind, sums in groups.items():
        if kind.status == ChatLog.Status.COMPLETED and kind.bucket is not None:
            labels = kind.scope, str(kind.cached).lower()
            counts[labels][kind.bucket] += sums.turns
            seconds[labels] += sums.ms / 1000
    about = "From a question's arrival to its answer."
    family = HistogramMetricFamily("askai_turn_duration_seconds", about, labels=("scope", "cached"))
    bounds = [*(str(ms / 1000) for ms in BOUNDS_MS), "+Inf"]
    for values in sorted(counts):
        buckets = list(zip(bounds, accumulate(counts[values]), strict=True))
        family.add_metric(values, buckets, round(seconds[values], 6))
    return family


def _state() -> Iterator[Metric]:
    embedded, passages = vectors.coverage()
    config = loop.wait(saved_settings.current())
    visitors, evaluations = budget.of_visitors(config), budget.of_evaluations(config)
    running = ChatLog.objects.filter(status=ChatLog.Status.RUNNING)
    complaints = Feedback.objects.filter(rating=Feedback.Rating.DOWN, handled=False)
    for name, about, value in (
        ("running_turns", "Turns that have not ended.", running.count()),
        ("budget_used_tokens", "Tokens used this UTC day, shadow runs included.", visitors.used()),
        ("budget_limit_tokens", "The daily token budget; 0 is no cap.", visitors.limit),
        ("evaluation_used_tokens", "Tokens of the evaluation budget used this UTC day.", evaluations.used()),
        ("evaluation_limit_tokens", "The daily evaluation budget; 0 is no cap.", evaluations.limit),
        ("cache_entries", "Stored answers.", CacheEntry.objects.count()),
        ("pages", "Indexed pages.", Page.objects.count()),
        ("passages", "Indexed passages.", passages),
        ("embedded_passages", "Passages with a vector from the configured model.", embedded),
        ("open_complaints", "Thumbs down that staff have not handled.", complaints.count()),
        ("stuck_exports", "Exports that Langfuse rejects.", Export.objects.filter(stuck=True).count()),
    ):
        yield GaugeMetricFamily(f"askai_{name}", about, value)


def _backlogs() -> Iterator[Metric]:
    size = GaugeMetricFamily("askai_backlog", "Later work that waits.", labels=["work"])
    age = GaugeMetricFamily("askai_backlog_age_seconds", "The longest wait in it.", labels=["work"])
    for name, measure in extensions.backlogs.allowed(lambda permission: True).items():
        if backlog := measure():
            now = timezone.now()
            size.add_metric([name], backlog.waiting)
            age.add_metric([name], (now - (backlog.oldest or now)).total_seconds())
    yield from (size, age)
