from observability.models.feedback import Feedback
from observability.models.gaps import ContentGap
from observability.models.investigation import Investigation

__all__ = ["ContentGap", "Feedback", "Investigation"]
