from observability.admin import additions, cache, exports, fixes, playground, review, runs, threads

__all__ = ["additions", "cache", "exports", "fixes", "playground", "review", "runs", "threads"]
