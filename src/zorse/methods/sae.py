from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from zorse.methods.base import Method, Task, cosines
from zorse.methods.spectrum import principal


@dataclass(eq=False, repr=False)
class SAE(Method):
    """The semantic autoencoder (Kodirov, Xiang and Gong, 2017).

    With items in rows, W is the shortest that minimises ‖X - SW‖² + lam ‖XWᵀ - S‖². An item is
    compared with a class's decoded features sW, by cosine.

    >>> SAE().fit(features, y, semantics).decision_function(new_features, candidates)
    """

    lam: float = 1.0
    standardise: bool = True

    grid: ClassVar[dict[str, Any]] = {"lam": (0.03, 0.1, 0.3, 1, 3, 10, 30, 100)}

    def _learn(self, task: Task) -> None:
        # SᵀSW + lam WXᵀX = (1 + lam) SᵀX is diagonal along the axes of S and X.
        spectrum = task.spectrum
        values, axes = principal(np.sqrt(np.bincount(task.y))[:, None] * task.semantics)
        target = (1 + self.lam) * (task.semantics @ axes).T @ spectrum.sums.T
        solved = target / (values[:, None] + self.lam * spectrum.values)
        self.weights_ = axes.astype(np.float32) @ (solved.astype(np.float32) @ spectrum.axes.T)

    def _scores(self, features: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        return cosines(features, candidates @ self.weights_)
