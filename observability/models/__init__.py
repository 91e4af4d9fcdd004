from observability.models.alerts import AlertLedger, Silence
from observability.models.export import Export
from observability.models.feedback import Feedback
from observability.models.fix import Fix
from observability.models.investigation import Investigation
from observability.models.review import Doubt, RepeatSearch, Review
from observability.models.tally import Tally

__all__ = [
    "AlertLedger",
    "Doubt",
    "Export",
    "Feedback",
    "Fix",
    "Investigation",
    "RepeatSearch",
    "Review",
    "Silence",
    "Tally",
]
