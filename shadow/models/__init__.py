from shadow.models.datasets import SavedCase, SavedDataset
from shadow.models.evaluations import PassedCase, SavedEvaluation, SavedResult
from shadow.models.pairs import ShadowRun

__all__ = ["PassedCase", "SavedCase", "SavedDataset", "SavedEvaluation", "SavedResult", "ShadowRun"]
