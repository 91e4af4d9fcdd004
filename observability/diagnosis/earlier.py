"""What a turn's earlier diagnoses have left for the next step."""

import msgspec

from chat.corpus.queries import Hit
from chat.models import ChatLog
from observability.diagnosis.report import Diagnosis
from observability.models import Investigation


def passages(turn: ChatLog) -> tuple[Hit, ...]:
    """Of the latest diagnosis that offered any."""
    return next((report.passages for report in _reports(turn) if report.passages), ())


def page(turn: ChatLog) -> str:
    """The page or place that the latest diagnosis would have a fix prefer. Empty if none has named one."""
    return next((report.page for report in _reports(turn) if report.page), "")


def _reports(turn: ChatLog) -> list[Diagnosis]:
    done = turn.investigations.filter(kind=Investigation.Kind.DIAGNOSIS, report__isnull=False)
    return msgspec.convert(list(done.values_list("report", flat=True)), list[Diagnosis])
