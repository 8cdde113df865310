from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from zorse.methods.base import Method, Task, cosines
from zorse.methods.spectrum import principal


@dataclass(eq=False, repr=False)
class LabelActivating(Method):
    """Features and semantics both map to the seen classes' labels, and are compared there.

    Our reading of "Label-activating framework for zero-shot learning". With items in rows, it
    minimises ‖XW - Y‖² + gamma ‖W‖² + ‖SV - Y‖² + beta ‖S - YVᵀ‖², and scores cos(xW, sV).

    >>> LabelActivating().fit(features, y, semantics).mixtures(candidates)
    """

    gamma: float = 1.0
    beta: float = 1.0
    standardise: bool = True

    grid: ClassVar[dict[str, Any]] = {
        "gamma": (0.01, 0.03, 0.1, 0.3, 1, 3, 10),
        "beta": (0.01, 0.03, 0.1, 0.3, 1, 3, 10),
    }

    def _learn(self, task: Task) -> None:
        # SᵀSV + beta VYᵀY = (1 + beta) SᵀY is diagonal along the axes of S, as YᵀY is already.
        sizes = np.bincount(task.y)
        values, axes = principal(np.sqrt(sizes)[:, None] * task.semantics)
        target = (1 + self.beta) * (task.semantics @ axes).T * sizes
        self.activation_ = (axes @ (target / (values[:, None] + self.beta * sizes))).astype("f")
        self.weights_ = task.ridge(self.gamma)

    def _scores(self, features: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        return cosines(features @ self.weights_, candidates @ self.activation_)

    def mixtures(self, candidates: Any) -> np.ndarray:
        """Each candidate as a mixture of the classes in `seen_`."""
        placed = self._placed(np.asarray(candidates, np.float32), self.semantic_mean_)
        return np.asarray(placed @ self.activation_)
