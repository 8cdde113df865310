from collections.abc import Sequence
from functools import cached_property
from typing import Any

from zorse.classifier.base import Classifier
from zorse.encoders.choosing import models_named
from zorse.encoders.model import Model
from zorse.errors import ZorseError
from zorse.explain import Explanation
from zorse.explain.image import explain
from zorse.scoring import recipes
from zorse.scoring.similarity import Similarity


class ImageClassifier(Classifier):
    """Sorts images: paths, bytes, PIL images or arrays. `Classifier` describes the options.

    >>> ImageClassifier(["flower", "pagoda"]).predict(["dahlia.jpg"])
    array(['flower'], dtype=object)
    """

    kind, format_ = "image", 3

    @cached_property
    def models(self) -> list[Model]:
        models = models_named(self.model, self.kind)
        if [model.kind for model in models] != ["image"]:
            raise ZorseError(f"Images need one CLIP or SigLIP model, not {self.model}.")
        return models

    def _new_basis(self) -> Similarity:
        recipe = recipes.for_images(self.models[0], first=self.format_ == 1)
        return Similarity(self.encoder, recipe, self.wordings, self.template)

    def explain(self, item: Any, vocabulary: Sequence[str] | None = None) -> Explanation:
        return explain(
            item,
            self.decide,
            self.vector_scorer(self.learnt_),
            self.encoder,
            self.definitions,
            vocabulary,
        )
