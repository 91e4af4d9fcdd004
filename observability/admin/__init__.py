from observability.admin import feedback, gaps, runs

__all__ = ["feedback", "gaps", "runs"]
