from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from zorse import runtime
from zorse.classes.wording import Wording
from zorse.classifier.base import Classifier
from zorse.classifier.learnt import Learnt
from zorse.encoders.choosing import kind_of, models_named
from zorse.encoders.encoded import Encoded
from zorse.encoders.model import Model
from zorse.encoders.text import Judge, shared_judge
from zorse.encoders.tokens import load_together
from zorse.errors import ZorseError
from zorse.explain import Explanation
from zorse.explain.text import explain
from zorse.scoring import recipes
from zorse.scoring.entailment import HYPOTHESIS
from zorse.scoring.similarity import Similarity
from zorse.scoring.text import TextScorer


class TextClassifier(Classifier):
    """Sorts texts of any length. `Classifier` describes the options.

    >>> TextClassifier(["billing", "bug report"]).predict(["I was charged twice"])
    array(['billing'], dtype=object)
    """

    kind = "text"

    @cached_property
    def models(self) -> list[Model]:
        models = models_named(self.model, self.kind)
        kinds = [model.kind for model in models]
        if kind_of(models) != "text" or ("sentence" not in kinds and len(kinds) != 1):
            raise ZorseError(
                "Texts need sentence embedders, with or without NLI models, or one NLI model "
                f"alone; not {self.model}."
            )
        return models

    def _new_basis(self) -> Similarity | None:
        if not self.encoder.models:
            return None
        return Similarity(self.encoder, recipes.TEXT, self.wordings, self.template)

    @cached_property
    def _judges(self) -> list[Judge]:
        device = runtime.choose_device(self.device)
        judges = [
            shared_judge(m, device, self.exact) for m in self.models if m.kind == "entailment"
        ]
        load_together([*self.encoder.networks, *(judge.network for judge in judges)])
        return judges

    @cached_property
    def _hypotheses(self) -> list[str]:
        # The pipeline's plain method reads names just as they were typed.
        typed = [Wording(c.name, tuple(c.descriptions)) for c in self.definitions]
        chosen = self.wordings if self.encoder.models else typed
        return [wording.hypothesis(self.template or HYPOTHESIS) for wording in chosen]

    def _legibility(self, texts: Sequence[str]) -> np.ndarray:
        return np.asarray(self.encoder.legibility(texts, *self._judges[:1]))

    def _scorer(self, learnt: Learnt, wary: bool) -> TextScorer:
        vectors = self.vector_scorer(learnt) if self.encoder.models else None
        return TextScorer(
            self.encoder,
            vectors,
            self._judges,
            self._legibility,
            self._hypotheses,
            self.exact,
            self.alone,
            wary,
        )

    def _judged(self, encoded: Encoded) -> np.ndarray:
        scorer = self._scorer(Learnt(), wary=False)
        parts = [scorer.judged(batch) for batch in self._readable(encoded)]
        return np.concatenate(parts, dtype=np.float32) if parts else super()._judged(encoded)

    def explain(self, item: Any, vocabulary: Sequence[str] | None = None) -> Explanation:
        return explain(item, self.decide, self.encoder, self._legibility, vocabulary)
