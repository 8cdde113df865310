"""Logits to probabilities, labels and statuses."""

from zorse.decision.answers import Decisions, Prediction
from zorse.decision.calibration import Calibration
from zorse.decision.evidence import Evidence, sigmoid, softmax

__all__ = ["Calibration", "Decisions", "Evidence", "Prediction", "sigmoid", "softmax"]
