from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from zorse.classes import Class, Classes, checked
from zorse.classes.semantics import Semantics, defined, described
from zorse.classes.wording import lookup, wordings
from zorse.classifier.base import Classifier, ModelName
from zorse.encoders.choosing import encoder_for, kind_of, models_named
from zorse.encoders.model import Model
from zorse.errors import ZorseError
from zorse.explain import Explanation, text
from zorse.explain.trained import explain
from zorse.scoring import recipes
from zorse.scoring.trained import ThroughMethod, Trained


def class_vectors(
    classes: Sequence[Class], semantics: Semantics, models: Sequence[Model], device: str | None
) -> np.ndarray:
    """Words are embedded by the features' own model, or by the text models if it has no words."""
    if semantics.form != "words":
        return semantics.numbers(classes)
    readers = models_named("vectors", "text") if models[0].kind == "backbone" else models
    recipe = recipes.ANY_IMAGE if kind_of(readers) == "image" else recipes.TEXT
    prompts = [wording.prompts(recipe.templates) for wording in wordings(classes)]
    return np.asarray(encoder_for(readers, device, False).phrases(prompts))


class TrainedClassifier(Classifier):
    """What `zorse.train` returns: it scores through a trained method, and not by name."""

    format_ = 2

    def __init__(
        self,
        classes: Classes,
        *,
        trained: Trained,
        model: ModelName | Sequence[ModelName],
        multi_label: bool = False,
        unknown: bool = False,
        template: str | None = None,
        device: str | None = None,
        exact: bool = False,
    ) -> None:
        super().__init__(classes, model=model, unknown=unknown, device=device, exact=exact)
        self.multi_label, self.template, self.trained = multi_label, template, trained

    @cached_property
    def models(self) -> list[Model]:
        return models_named(self.model, "image")

    @property
    def kind(self) -> str:  # type: ignore[override]
        return kind_of(self.models)

    @property
    def _trained_on(self) -> np.ndarray:
        return np.isin(self.classes_, self.trained.seen)

    @property
    def seen_(self) -> np.ndarray:
        return np.asarray(super().seen_ | self._trained_on)

    def _new_basis(self) -> ThroughMethod:
        if self.multi_label or self.template:
            raise ZorseError("A trained classifier takes neither multi_label nor a template.")
        candidates = class_vectors(
            self.definitions, self.trained.semantics, self.models, self.device
        )
        recipe = recipes.ANY_IMAGE if self.kind == "image" else recipes.TEXT
        return ThroughMethod(self.encoder, recipe, self.trained, candidates, self._trained_on)

    def add(self, classes: Classes | None = None, semantics: Any = None) -> Self:
        """Add unseen classes by their semantics alone. Later examples and the like are forgotten.

        `semantics` is as for `Dataset`. Without `classes`, its own are added. Those that are
        there already stay as they are.
        """
        find, given = (
            lookup(list(self.classes_)),
            defined(semantics) if classes is None else classes,
        )
        if not (new := [each for each in checked(given) if find(each.name) is None]):
            raise ZorseError("The classifier has all of these classes already.")
        new = described(new, semantics)
        if self.trained.semantics.form != "words":
            self.trained.semantics.numbers(new)
        self.classes = checked([*self.definitions, *new])
        return self

    def explain(self, item: Any, vocabulary: Sequence[str] | None = None) -> Explanation:
        if self.kind == "text":
            return text.explain(
                item, self.decide, self.encoder, self.encoder.legibility, vocabulary
            )
        return explain(item, self.decide, self.vector_scorer(self.learnt_))
