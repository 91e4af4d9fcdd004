from shadow.models.datasets import SavedCase, SavedDataset
from shadow.models.pairs import ShadowRun

__all__ = ["SavedCase", "SavedDataset", "ShadowRun"]
