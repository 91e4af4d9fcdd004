from observability.admin import additions, exports, playground, review, runs, threads

__all__ = ["additions", "exports", "playground", "review", "runs", "threads"]
