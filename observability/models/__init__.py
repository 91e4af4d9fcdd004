from observability.models.feedback import Feedback

__all__ = ["Feedback"]
