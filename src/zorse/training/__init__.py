"""The seen/unseen protocol: splits, choosing settings, and comparing methods."""

from zorse.training.comparison import Result, compare
from zorse.training.dataset import Dataset
from zorse.training.protocol import train

__all__ = ["Dataset", "Result", "compare", "train"]
