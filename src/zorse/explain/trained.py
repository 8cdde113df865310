"""Why a trained method chose a class: the seen classes that it draws on, and the attributes."""

from typing import Any

import numpy as np

from zorse.classes.wording import spoken
from zorse.explain.explanation import (
    Clue,
    Decide,
    Explanation,
    listed,
    lone,
    nearest,
    strongest,
)
from zorse.explain.image import pictured
from zorse.scoring.trained import ThroughMethod
from zorse.scoring.vectors import VectorScorer


def _named(clues: list[Clue]) -> str:
    return listed([clue.text for clue in clues])


def _gains(basis: ThroughMethod, point: np.ndarray, own: np.ndarray, other: Any) -> list[Clue]:
    """The attributes that `own` has more of, by the logits lost when each is as in `other`."""
    traits, trained = basis.trained.semantics.traits, basis.trained
    if not traits:
        return []
    changed = np.where(np.eye(len(traits), dtype=bool), other, own)
    (scores,) = trained.method.affinity(point[None], np.vstack([own, changed]))
    losses = trained.sharpness * (scores[0] - scores[1:]) * (own > other)
    words = [spoken(trait).removeprefix("has ") for trait in traits]
    return [clue for clue in strongest(words, losses) if clue.weight > 0]


def _kin(basis: ThroughMethod, column: int) -> list[Clue]:
    method = basis.trained.method
    if hasattr(method, "mixtures"):
        return strongest(basis.trained.seen, method.mixtures(basis.candidates[[column]])[0], 2)
    return strongest(basis.trained.seen, method.seen_semantics_ @ basis.class_vectors[column], 2)


def explain(item: Any, decide: Decide, scorer: VectorScorer) -> Explanation:
    basis = scorer.basis
    assert isinstance(basis, ThroughMethod)
    encoded = lone(item, basis.encoder)
    decisions, point = decide(encoded), encoded.vectors[0]
    (prediction,) = decisions
    best, *others = decisions.ranking(2)[0]
    alike = strongest(basis.trained.seen, basis.trained.prototypes @ point, 2)
    if prediction.status == "unknown":
        sentence = f"None of these: it is unlike the training images. {nearest(prediction)}"
        return pictured(Explanation(prediction, sentence, alike), item, scorer, best)

    name, own = decisions.classes[best], basis.candidates[best]
    traits = _gains(basis, point, own, basis.candidates.mean(0))
    reasons = [f"of the seen classes, the image is most like {_named(alike)}"]
    if not basis.seen[best]:
        reasons.append(f"by its semantics, {name} is mostly {_named(_kin(basis, best))}")
    if traits:
        reasons.append(f"the attributes that speak for it are {_named(traits)}")
    why_not = None
    for second in others:
        lacking = _gains(basis, point, own, basis.candidates[second])[:1]
        reason = f"it has less of {_named(lacking)}" if lacking else "its semantics fit less well"
        chance = decisions.probabilities[0, second]
        why_not = f"Not {decisions.classes[second]} ({chance:.2f}): {reason}."
    sentence = f"{name} ({prediction.score:.2f}): {'; '.join(reasons)}."
    return pictured(Explanation(prediction, sentence, traits + alike, why_not), item, scorer, best)
