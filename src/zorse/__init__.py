"""Sort images and texts into classes that have no training examples."""

from typing import TYPE_CHECKING, Any

from zorse.classes import Class
from zorse.classifier.base import Classifier
from zorse.classifier.image import ImageClassifier
from zorse.classifier.saving import load
from zorse.classifier.text import TextClassifier
from zorse.classifier.trained import TrainedClassifier
from zorse.compat import pipeline
from zorse.decision import Prediction
from zorse.encoders.encoded import Encoded
from zorse.encoders.pictures import Crop
from zorse.errors import ZorseError
from zorse.explain import Explanation

if TYPE_CHECKING:
    from zorse.training import Dataset, compare, train

__all__ = [
    "Class",
    "Classifier",
    "Crop",
    "Dataset",
    "Encoded",
    "Explanation",
    "ImageClassifier",
    "Prediction",
    "TextClassifier",
    "TrainedClassifier",
    "ZorseError",
    "compare",
    "load",
    "pipeline",
    "train",
]


def __getattr__(name: str) -> Any:
    """Training needs scikit-learn, whose import would add a second to every start."""
    if name in ("Dataset", "compare", "train"):
        from zorse import training

        return getattr(training, name)
    raise AttributeError(f"module 'zorse' has no attribute {name!r}")
