from observability.models.feedback import Feedback
from observability.models.gaps import ContentGap

__all__ = ["ContentGap", "Feedback"]
