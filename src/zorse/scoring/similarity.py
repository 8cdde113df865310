"""Scores by name: the cosine of an item's vector and a class's."""

from collections.abc import Sequence

import numpy as np

from zorse.classes.wording import Wording
from zorse.decision import Evidence
from zorse.encoders.encoded import Encoder
from zorse.scoring import vocabulary
from zorse.scoring.familiarity import Signs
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
        groups = [each.prompts(self.templates) for each in wordings]
        bare = [each.prompts(self.templates[:1]) for each in wordings if recipe.signs]
        both = encoder.phrases(groups + bare)  # one call embeds once what they have in common
        self.class_vectors, bare_vectors = np.split(both, [len(groups)])
        self.liftable = np.array([recipe.lifts_words or each.meaningless for each in wordings])
        self.rivals = vocabulary.vectors(encoder, recipe.rivals)
        self._voids = vocabulary.vectors(encoder, recipe.voids) if recipe.voids else None
        everyday = self.rivals.mean(0)
        self._levels = recipe.generality * self.class_vectors @ everyday + recipe.bias
        if recipe.signs:
            self.signs = Signs(bare_vectors, everyday, vocabulary.axes(encoder), recipe.sharpness)

    def logits(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(self.recipe.sharpness * (points @ self.class_vectors.T))

    def rival(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(self.recipe.sharpness * (points @ self.rivals.T).max(1))

    def at(self, points: np.ndarray) -> Evidence:
        recipe, logits, rival = self.recipe, self.logits(points), self.rival(points)
        belonging = recipe.own * logits - recipe.rival * rival[:, None] + self._levels
        best = np.arange(len(points)), logits.argmax(1)
        if recipe.signs:
            familiarity = self.signs(points, logits, rival) @ recipe.signs[:-1] + recipe.signs[-1]
        else:
            familiarity = belonging[best] - recipe.crowd * float(np.log(logits.shape[1]))
        if self._voids is None:
            return Evidence(logits, belonging, familiarity)
        void = recipe.sharpness * (points @ self._voids.T).max(1, keepdims=True)
        lost = VOID_WEIGHT * np.maximum(0, void - logits - VOID_MARGIN)
        return Evidence(logits, belonging - lost, familiarity - lost[best])
