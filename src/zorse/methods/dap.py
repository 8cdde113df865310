from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit, softmax

from zorse.methods.base import Method, Task
from zorse.methods.logistic import from_features


@dataclass(eq=False, repr=False)
class _AttributePrediction(Method):
    penalty: float = 0.1
    standardise: bool = True

    grid: ClassVar[dict[str, Any]] = {"penalty": (0.03, 0.3, 3)}

    @abstractmethod
    def _chances(self, features: np.ndarray) -> np.ndarray:
        """p(attribute | item)"""

    def _present(self, semantics: np.ndarray) -> np.ndarray:
        return np.asarray(semantics > self.seen_semantics_.mean(0), np.float32)

    def _scores(self, features: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        prior, has = self._present(self.seen_semantics_).mean(0), self._present(candidates)
        telling = prior > 0  # an attribute that all seen classes share was never learnt
        chances = self._chances(features)[:, telling].clip(1e-3, 1 - 1e-3)
        prior, has = prior[telling].clip(max=1 - 1e-3), has[:, telling]
        present, absent = np.log(chances / prior), np.log((1 - chances) / (1 - prior))
        return np.asarray(present @ has.T + absent @ (1 - has).T)


class DAP(_AttributePrediction):
    """Direct attribute prediction (Lampert, Nickisch and Harmeling, 2014).

    Attributes are cut at their mean, and each has a logistic regression. A class scores the sum
    over attributes of log p(a = the class's | x) / p(a = the class's).

    >>> DAP().fit(features, y, attributes).decision_function(new_features, candidates)
    """

    def _learn(self, task: Task) -> None:
        targets = self._present(task.semantics)[task.y]
        self.weights_, self.bias_ = from_features(task, targets, self.penalty, exclusive=False)

    def _chances(self, features: np.ndarray) -> np.ndarray:
        return np.asarray(expit(features @ self.weights_ + self.bias_))


class IAP(_AttributePrediction):
    """Indirect attribute prediction: as `DAP`, with p(a | x) = Σ p(a | seen class) p(class | x).

    >>> IAP().fit(features, y, attributes).decision_function(new_features, candidates)
    """

    def _learn(self, task: Task) -> None:
        self.weights_, self.bias_ = from_features(task, task.one_hot, self.penalty, exclusive=True)

    def _chances(self, features: np.ndarray) -> np.ndarray:
        classes = softmax(features @ self.weights_ + self.bias_, 1)
        return np.asarray(classes @ self._present(self.seen_semantics_))
