from observability.models.export import Export
from observability.models.feedback import Feedback
from observability.models.gaps import ContentGap
from observability.models.investigation import Investigation
from observability.models.tally import Tally

__all__ = ["ContentGap", "Export", "Feedback", "Investigation", "Tally"]
