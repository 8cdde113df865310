"""Scores from vectors alone: by name, then as adapted, then as the examples teach."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from zorse.decision import Evidence
from zorse.encoders.encoded import Encoded
from zorse.scoring import adapting, examples
from zorse.scoring.linear import Head
from zorse.scoring.similarity import Similarity


@dataclass(frozen=True)
class VectorScorer:
    similarity: Similarity
    adapted: Head | None = None
    lesson: examples.Lesson | None = None

    @property
    def stranger(self) -> float:
        return self.similarity.recipe.stranger

    def logits(self, points: np.ndarray, named: np.ndarray) -> np.ndarray:
        logits = self.adapted(points, named) if self.adapted else named
        return self.lesson.logits(points, logits) if self.lesson else logits

    def vouched(self, points: np.ndarray, found: Evidence) -> Evidence:
        return self.lesson.vouched(points, found) if self.lesson else found

    def at(self, points: np.ndarray) -> Evidence:
        found = self.similarity.at(points)
        return self.vouched(points, replace(found, logits=self.logits(points, found.logits)))

    def __call__(self, encoded: Encoded) -> Evidence:
        return self.at(self.similarity.encoder.space(encoded.vectors))

    def adapt(self, vectors: np.ndarray, judged: np.ndarray) -> Head:
        points = self.similarity.encoder.space(vectors)
        return adapting.adapt(
            points, self.similarity.by_name(points), judged, self.similarity.recipe.adapting
        )

    def learn(
        self, vectors: np.ndarray, members: np.ndarray, judged: np.ndarray
    ) -> examples.Lesson:
        points, recipe = self.similarity.encoder.space(vectors), self.similarity.recipe
        found = replace(self, lesson=None).at(points)
        shortfall = -found.belonging / recipe.own * self.similarity.liftable
        return examples.learn(
            points, members, found.logits, judged, shortfall, recipe.sharpness, recipe.examples
        )


class Scorer(Protocol):
    @property
    def stranger(self) -> float: ...

    def __call__(self, encoded: Encoded) -> Evidence: ...
