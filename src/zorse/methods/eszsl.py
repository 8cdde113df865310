from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from zorse.methods.base import Method, Task


@dataclass(eq=False, repr=False)
class ESZSL(Method):
    """A bilinear score xᵀVs in closed form (Romera-Paredes and Torr, 2015).

    With items and classes in rows, V minimises
    ‖XVAᵀ - Y‖² + gamma ‖VAᵀ‖² + lam ‖XV‖² + gamma lam ‖V‖².

    >>> ESZSL().fit(features, y, semantics).decision_function(new_features, candidates)
    """

    gamma: float = 1.0
    lam: float = 0.1
    standardise: bool = True

    grid: ClassVar[dict[str, Any]] = {
        "gamma": (0.01, 0.03, 0.1, 0.3, 1, 3, 10),
        "lam": (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3),
    }

    def _learn(self, task: Task) -> None:
        seen = task.semantics.astype(float)
        # A(AᵀA + lam I)⁻¹, by way of the classes: there are usually fewer of them.
        right = np.linalg.solve(seen @ seen.T + self.lam * np.eye(len(seen)), seen)
        self.weights_ = task.ridge(self.gamma) @ right.astype(np.float32)

    def _scores(self, features: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        return np.asarray(np.linalg.multi_dot([features, self.weights_, candidates.T]))
