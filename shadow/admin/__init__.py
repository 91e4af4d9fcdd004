from shadow.admin import cases, datasets, evaluations, pairs

__all__ = ["cases", "datasets", "evaluations", "pairs"]
