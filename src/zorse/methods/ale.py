from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from zorse.methods.base import Task
from zorse.methods.iterative import Iterative, Keep, Losses, array
from zorse.methods.logistic import MOST_AXES
from zorse.methods.spectrum import principal


@dataclass(eq=False, repr=False)
class ALE(Iterative):
    """Attribute label embedding (Akata and others, 2016): xᵀWs under a weighted ranking loss.

    If r classes score within 1 of the true one or above it, each of their hinge losses is
    weighted by (1 + 1/2 + ... + 1/r) / r. Stopping early is the regulariser.

    >>> ALE().fit(features, y, semantics).decision_function(new_features, candidates)
    """

    learning_rate: float = 1.0
    batch_size: int = 64
    epochs: int = 10
    random_state: int = 0
    standardise: bool = True

    grid: ClassVar[dict[str, Any]] = {"epochs": (2, 5, 10, 20, 40)}

    def _epochs(self, task: Task) -> Iterator[tuple[Losses, Keep]]:
        import torch

        # W never leaves the spans of the features and the semantics, so it is learnt in them.
        left, right = task.spectrum.axes[:, :MOST_AXES], principal(task.semantics)[1].astype("f")
        x, s, y = map(torch.tensor, (task.features @ left, task.semantics @ right, task.y))
        weights = torch.zeros(x.shape[1], s.shape[1], requires_grad=True)
        optimiser = torch.optim.SGD([weights], self.learning_rate)
        ranks = torch.arange(1.0, len(s) + 1)
        by_rank = (1 / ranks).cumsum(0) / ranks

        def keep() -> None:
            self.weights_ = left @ array(weights) @ right.T

        while True:
            losses = []
            for rows in self._batches(len(x)):
                scores, truth = x[rows] @ weights @ s.T, y[rows, None]
                hinges = (1 + scores - scores.gather(1, truth)).relu().scatter(1, truth, 0)
                loss = (by_rank[(hinges > 0).sum(1) - 1] * hinges.sum(1)).mean()
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
                losses.append(loss.item())
            yield {"training": float(np.mean(losses))}, keep

    def _scores(self, features: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        return np.asarray(np.linalg.multi_dot([features, self.weights_, candidates.T]))
