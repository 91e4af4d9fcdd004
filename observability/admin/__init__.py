from observability.admin import additions, exports, fixes, playground, review, runs, threads

__all__ = ["additions", "exports", "fixes", "playground", "review", "runs", "threads"]
