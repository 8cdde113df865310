"""The classifier for each kind of item."""

from zorse.classifier.base import Classifier
from zorse.classifier.image import ImageClassifier
from zorse.classifier.text import TextClassifier

KINDS: dict[str, type[Classifier]] = {"text": TextClassifier, "image": ImageClassifier}
