"""All that a classifier has learnt beyond its classes' words."""

from dataclasses import dataclass, field

import numpy as np

from zorse.decision import Calibration
from zorse.scoring.examples import Lesson
from zorse.scoring.linear import Head


@dataclass(frozen=True)
class Examples:
    """Kept so that the lesson can be learnt again on top of a later `adapt`."""

    vectors: np.ndarray
    members: np.ndarray  # (examples, classes)
    judged: np.ndarray  # what entailment added to their logits
    fitted: np.ndarray  # which came from `fit`, and not with their class


@dataclass(frozen=True)
class Learnt:
    examples: Examples | None = None
    lesson: Lesson | None = None
    adapted: Head | None = None
    calibration: Calibration = field(default_factory=Calibration)
