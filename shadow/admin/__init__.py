from shadow.admin import cases, datasets, pairs

__all__ = ["cases", "datasets", "pairs"]
