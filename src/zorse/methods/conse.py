from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax

from zorse.methods.base import Method, Task, cosines
from zorse.methods.logistic import from_features


@dataclass(eq=False, repr=False)
class ConSE(Method):
    """A convex combination of semantic embeddings (Norouzi and others, 2014).

    An item becomes the mean of its `top` seen classes' semantics, weighted by their
    probabilities, and is compared with the candidates by cosine.

    >>> ConSE().fit(features, y, semantics).decision_function(new_features, candidates)
    """

    top: int = 10
    penalty: float = 1.0
    standardise: bool = True

    grid: ClassVar[dict[str, Any]] = {"penalty": (0.03, 0.3, 3), "top": (5, 20)}

    def _learn(self, task: Task) -> None:
        self.weights_, self.bias_ = from_features(task, task.one_hot, self.penalty, exclusive=True)

    def _scores(self, features: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        chances = softmax(features @ self.weights_ + self.bias_, 1)
        np.put_along_axis(chances, np.argsort(-chances, 1)[:, self.top :], 0, 1)
        return cosines(chances @ self.seen_semantics_, candidates)
