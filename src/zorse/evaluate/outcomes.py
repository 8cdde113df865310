"""Predictions beside the truth, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

NONE = -1  # in place of a class: a stranger's truth, a refusal, or the end of a short list
LISTED = 5


@dataclass(frozen=True)
class Outcomes:
    """Items of one class each, or of none."""

    classes: Sequence[str]
    truth: np.ndarray
    predicted: np.ndarray
    ranked: np.ndarray  # (items, places): the best classes, best first
    confidence: np.ndarray  # the best class's probability; NaN where there is none
    seen: np.ndarray | None = None  # which classes had examples
    familiarity: np.ndarray | None = None
    refused: np.ndarray | None = None  # which items have the status "unknown"
    kind: str = "text"
    items: Sequence[Any] | None = None

    @classmethod
    def of(
        cls,
        classes: Sequence[str],
        truth: np.ndarray,
        probabilities: np.ndarray,
        seen: np.ndarray | None = None,
        kind: str = "text",
        items: Sequence[Any] | None = None,
    ) -> "Outcomes":
        ranked, best = (
            np.argsort(-probabilities, 1, kind="stable")[:, :LISTED],
            probabilities.max(1),
        )
        return cls(classes, truth, ranked[:, 0], ranked, best, seen, kind=kind, items=items)

    def within(self, places: int) -> np.ndarray:
        """Which items have their class among so many first."""
        if places == 1:
            return np.asarray(self.predicted == self.truth)
        return np.asarray((self.ranked[:, :places] == self.truth[:, None]).any(1))


@dataclass(frozen=True)
class Taggings:
    """Items of any number of classes. Each array is (items, classes)."""

    classes: Sequence[str]
    truth: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray  # 0 for a class that was not listed
