"""Scores through a trained method, and what training settled beside it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from zorse.classes.semantics import Semantics
from zorse.decision import Evidence
from zorse.directions import unit
from zorse.encoders.encoded import Encoder
from zorse.scoring.recipes import Recipe

if TYPE_CHECKING:
    from zorse.methods import Method


def signals(points: np.ndarray, logits: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    """Two signs that an item belongs: its best logit, and its likeness to some seen class."""
    return np.column_stack([logits.max(1), (unit(points) @ prototypes.T).max(1)])


@dataclass(frozen=True)
class Trained:
    method: "Method"
    semantics: Semantics
    seen: Sequence[str]
    offset: float  # taken from the seen classes' scores
    sharpness: float  # logits for a unit of score
    stranger: float  # the familiarity that 2% of held-out members fall below
    prototypes: np.ndarray  # the seen classes' mean directions
    levels: np.ndarray  # for each signal, where familiarity is even, and a unit of log-odds

    def evidence(self, points: np.ndarray, candidates: np.ndarray, seen: np.ndarray) -> Evidence:
        scores = self.method.decision_function(points, candidates)
        logits = self.sharpness * (scores - self.offset * seen)
        level, step = self.levels
        familiarity = ((signals(points, logits, self.prototypes) - level) / step).min(1)
        belonging = familiarity[:, None] + logits - logits.max(1, keepdims=True)
        return Evidence(logits, belonging, familiarity)

    def taken_apart(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """What JSON can hold, and the arrays."""
        from zorse.methods import METHODS

        name = next(name for name, kind in METHODS.items() if isinstance(self.method, kind))
        facts = {
            "method": name,
            "settings": {k: np.asarray(v).tolist() for k, v in self.method.get_params().items()},
            "semantics": asdict(self.semantics),
            **{key: getattr(self, key) for key in ("seen", "offset", "sharpness", "stranger")},
        }
        state = {key: value for key, value in vars(self.method).items() if key.endswith("_")}
        return facts, {"prototypes": self.prototypes, "levels": self.levels, "method": state}

    @classmethod
    def put_together(cls, facts: dict[str, Any], arrays: dict[str, np.ndarray]) -> "Trained":
        from zorse.methods import METHODS

        facts = facts | {"semantics": Semantics(**facts["semantics"])}
        method = facts["method"] = METHODS[facts["method"]](**facts.pop("settings"))
        state: dict[str, Any] = {}
        for path, array in arrays.items():
            match path.split("."):
                case ["method", name]:
                    state[name] = array
                case ["method", name, part]:
                    state.setdefault(name, {})[part] = array
        for name, value in state.items():
            setattr(method, name, value)
        return cls(**facts, prototypes=arrays["prototypes"], levels=arrays["levels"])


class ThroughMethod:
    """Stands where `Similarity` does, so that examples and adapting work on top of it too."""

    def __init__(
        self,
        encoder: Encoder,
        recipe: Recipe,
        trained: Trained,
        candidates: np.ndarray,
        seen: np.ndarray,
    ) -> None:
        self.encoder, self.trained, self.candidates, self.seen = encoder, trained, candidates, seen
        self.recipe = replace(recipe, stranger=trained.stranger, twin=0.999)
        self.class_vectors = unit(unit(candidates) - trained.method.semantic_mean_)
        self.liftable = np.zeros(len(candidates), bool)

    def at(self, points: np.ndarray) -> Evidence:
        return self.trained.evidence(points, self.candidates, self.seen)

    def logits(self, points: np.ndarray) -> np.ndarray:
        return self.at(points).logits
