"""Scores from vectors alone: by name, then as adapted, then as the examples teach."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from zorse.decision import Evidence
from zorse.encoders.encoded import Encoded, Encoder
from zorse.scoring import adapting, examples
from zorse.scoring.linear import Head
from zorse.scoring.recipes import Recipe


class Basis(Protocol):
    """The first scores of points: by the classes' names, or through a trained method."""

    encoder: Encoder
    recipe: Recipe
    class_vectors: np.ndarray
    liftable: np.ndarray  # the classes whose examples may overrule their words

    def logits(self, points: np.ndarray) -> np.ndarray: ...

    def at(self, points: np.ndarray) -> Evidence: ...


@dataclass(frozen=True)
class VectorScorer:
    basis: Basis
    adapted: Head | None = None
    lesson: examples.Lesson | None = None

    @property
    def stranger(self) -> float:
        return self.basis.recipe.stranger

    def logits(self, points: np.ndarray, named: np.ndarray) -> np.ndarray:
        logits = self.adapted(points, named) if self.adapted else named
        return self.lesson.logits(points, logits) if self.lesson else logits

    def vouched(self, points: np.ndarray, found: Evidence) -> Evidence:
        return self.lesson.vouched(points, found) if self.lesson else found

    def at(self, points: np.ndarray) -> Evidence:
        found = self.basis.at(points)
        return self.vouched(points, replace(found, logits=self.logits(points, found.logits)))

    def __call__(self, encoded: Encoded) -> Evidence:
        return self.at(self.basis.encoder.space(encoded.vectors))

    def adapt(self, vectors: np.ndarray, judged: np.ndarray) -> Head:
        points = self.basis.encoder.space(vectors)
        return adapting.adapt(points, self.basis.logits(points), judged, self.basis.recipe.adapting)

    def learn(
        self, vectors: np.ndarray, members: np.ndarray, judged: np.ndarray
    ) -> examples.Lesson:
        points, recipe = self.basis.encoder.space(vectors), self.basis.recipe
        found = replace(self, lesson=None).at(points)
        shortfall = -found.belonging / recipe.own * self.basis.liftable
        return examples.learn(
            points, members, found.logits, judged, shortfall, recipe.sharpness, recipe.examples
        )


class Scorer(Protocol):
    @property
    def stranger(self) -> float: ...

    def __call__(self, encoded: Encoded) -> Evidence: ...
