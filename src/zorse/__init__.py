"""Sort images and texts into classes that have no training examples."""

from zorse.classes import Class
from zorse.classifier.base import Classifier
from zorse.classifier.image import ImageClassifier
from zorse.classifier.saving import load
from zorse.classifier.text import TextClassifier
from zorse.decision import Prediction
from zorse.encoders.encoded import Encoded
from zorse.encoders.pictures import Crop
from zorse.errors import ZorseError
from zorse.explain import Explanation

__all__ = [
    "Class",
    "Classifier",
    "Crop",
    "Encoded",
    "Explanation",
    "ImageClassifier",
    "Prediction",
    "TextClassifier",
    "ZorseError",
    "load",
]
