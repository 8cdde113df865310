"""Scores by name: the cosine of an item's vector and a class's."""

from collections.abc import Sequence

import numpy as np

from zorse.classes.wording import Wording
from zorse.decision import Evidence
from zorse.encoders.encoded import Encoder
from zorse.scoring import vocabulary
from zorse.scoring.recipes import Recipe

# A blank frame is fairly close to every caption, but far closer to "a blank image".
VOID_MARGIN, VOID_WEIGHT = 3.0, 1.5


class Similarity:
    """Its `points` are item vectors in the encoder's `space`."""

    def __init__(
        self, encoder: Encoder, recipe: Recipe, wordings: Sequence[Wording], template: str | None
    ) -> None:
        self.encoder, self.recipe = encoder, recipe
        self.templates = recipe.templates if template is None else (template,)
        self.class_vectors = encoder.phrases(
            [wording.prompts(self.templates) for wording in wordings]
        )
        self.liftable = np.array([recipe.lifts_words or each.meaningless for each in wordings])
        self.rivals = vocabulary.vectors(encoder, recipe.rivals)
        self._voids = vocabulary.vectors(encoder, recipe.voids) if recipe.voids else None
        self._levels = recipe.generality * self.class_vectors @ self.rivals.mean(0) + recipe.bias

    def logits(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(self.recipe.sharpness * (points @ self.class_vectors.T))

    def at(self, points: np.ndarray) -> Evidence:
        recipe, logits = self.recipe, self.logits(points)
        rival = recipe.sharpness * (points @ self.rivals.T).max(1, keepdims=True)
        belonging = recipe.own * logits - recipe.rival * rival + self._levels
        if self._voids is not None:
            void = recipe.sharpness * (points @ self._voids.T).max(1, keepdims=True)
            belonging -= VOID_WEIGHT * np.maximum(0, void - logits - VOID_MARGIN)
        best = np.take_along_axis(belonging, logits.argmax(1)[:, None], 1)[:, 0]
        return Evidence(logits, belonging, best - recipe.crowd * float(np.log(logits.shape[1])))
