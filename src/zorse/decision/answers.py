"""Answers, for one item and for a batch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

Status = Literal["seen", "unseen", "unknown", "error"]

FEW = 10  # classes that are sooner picked out one by one than sorted


@dataclass(frozen=True)
class Prediction:
    """One item's answer."""

    label: Any  # a name; a list of names under multi_label; None if there is no answer
    score: float  # the best class's probability
    scores: dict[str, float]  # every class's, best first
    familiarity: float  # the belief that the item belongs to any class at all
    status: Status
    error: str | None = None


@dataclass(frozen=True)
class Decisions:
    """A batch of answers, as arrays."""

    classes: np.ndarray
    probabilities: np.ndarray
    familiarity: np.ndarray
    strange: np.ndarray  # which items fit no class
    empty: np.ndarray  # which are blank or unreadable
    errors: dict[int, str]
    seen: np.ndarray  # which classes had examples
    multi_label: bool
    refuse: bool  # whether strangers lose their label

    def part(self, start: int, stop: int) -> "Decisions":
        arrays = ("probabilities", "familiarity", "strange", "empty")
        errors = {row - start: error for row, error in self.errors.items() if start <= row < stop}
        return replace(self, errors=errors, **{n: getattr(self, n)[start:stop] for n in arrays})

    def ranking(self, count: int | None = None) -> np.ndarray:
        """Each item's classes, best first."""
        if count is None or not 0 < count <= min(FEW, len(self.classes)):
            return np.argsort(-self.probabilities, axis=1, kind="stable")[:, :count]
        left, places = self.probabilities.copy(), []
        for _ in range(count):
            places.append(left.argmax(1))
            left[np.arange(len(left)), places[-1]] = -1
        return np.column_stack(places)

    @cached_property
    def labels(self) -> list[Any]:
        unlabelled = self.empty | (self.strange & self.refuse)
        if not self.multi_label:
            return list(
                np.where(unlabelled, np.array(None), self.classes[self.probabilities.argmax(1)])
            )
        return self._best(np.where(unlabelled, 0, (self.probabilities > 0.5).sum(1)))

    @cached_property
    def statuses(self) -> Sequence[Status]:
        known = np.where(self.seen[self.probabilities.argmax(1)], "seen", "unseen")
        statuses: list[Status] = np.where(self.strange | self.empty, "unknown", known).tolist()
        for row in self.errors:
            statuses[row] = "error"
        return statuses

    def sets(self, least: float) -> list[list[str]]:
        """Each item's classes of probability `least` or more; its best one in any case."""
        counts = np.where(self.empty, 0, np.maximum(1, (self.probabilities >= least).sum(1)))
        return self._best(counts)

    def _best(self, counts: np.ndarray) -> list[list[str]]:
        ranked = self.classes[self.ranking(int(counts.max(initial=0)))]
        return [names[:count].tolist() for names, count in zip(ranked, counts, strict=True)]

    def __iter__(self) -> Iterator[Prediction]:
        for row, order in enumerate(self.ranking()):
            scores = self.probabilities[row, order].tolist()
            yield Prediction(
                self.labels[row],
                scores[0],
                dict(zip(self.classes[order], scores, strict=True)),
                float(self.familiarity[row]),
                self.statuses[row],
                self.errors.get(row),
            )
