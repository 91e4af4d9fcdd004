from shadow.models.datasets import SavedCase, SavedDataset
from shadow.models.deploys import Deploy
from shadow.models.evaluations import PassedCase, SavedEvaluation, SavedResult
from shadow.models.pairs import ShadowRun

__all__ = ["Deploy", "PassedCase", "SavedCase", "SavedDataset", "SavedEvaluation", "SavedResult", "ShadowRun"]
