from observability.admin import additions, exports, feedback, gaps, runs, threads

__all__ = ["additions", "exports", "feedback", "gaps", "runs", "threads"]
