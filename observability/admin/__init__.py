from observability.admin import additions, exports, review, runs, threads

__all__ = ["additions", "exports", "review", "runs", "threads"]
