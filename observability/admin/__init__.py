from observability.admin import exports, feedback, gaps, runs

__all__ = ["exports", "feedback", "gaps", "runs"]
