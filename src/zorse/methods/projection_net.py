from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.spatial.distance import cdist

from zorse.directions import unit
from zorse.errors import ZorseError
from zorse.methods.base import Task, cosines
from zorse.methods.iterative import Iterative, Keep, Losses

HELD_BACK = 10  # one item in so many gives the validation loss

# The paper's layers, regulariser and distance. The last four values are our choice.
FOOD_PAPER: dict[str, Any] = {
    "hidden": (1024, 512, 256),
    "dropout": (0.8, 0.5),
    "batch_norm": True,
    "metric": "euclidean",
    "standardise": False,
    "optimiser": "adagrad",
    "learning_rate": 0.01,
    "batch_size": 128,
    "epochs": 65,
    "patience": 5,
}


@dataclass(eq=False, repr=False)
class ProjectionNet(Iterative):
    """A network from features to semantics, trained by a softmax over the seen classes' own.

    `dropout` has a rate for each of the first hidden layers, which `regulariser` reads as
    "dropout", "gaussian-noise" or "gaussian-dropout". With the "euclidean" `metric` the output
    passes a ReLU and is trained on dot products, as in the food paper, whose recipe is
    `ProjectionNet.food_paper()`. With `patience`, training stops once so many epochs have not
    lowered the validation loss, and the best epoch is kept.

    >>> ProjectionNet().fit(features, y, semantics).decision_function(new_features, candidates)
    """

    hidden: Sequence[int] = (512,)
    dropout: Sequence[float] = (0.5,)
    regulariser: str = "dropout"
    batch_norm: bool = False
    metric: str = "cosine"
    sharpness: float = 5.0  # logits for a cosine of 1
    optimiser: str = "adam"
    learning_rate: float = 0.001
    batch_size: int = 64
    epochs: int = 10
    patience: int | None = None
    random_state: int = 0
    standardise: bool = True

    grid: ClassVar[dict[str, Any]] = {"sharpness": (3, 10), "epochs": (2, 5, 10, 20)}

    @classmethod
    def food_paper(cls, **changes: Any) -> "ProjectionNet":
        return cls(**FOOD_PAPER | changes)

    def _epochs(self, task: Task) -> Iterator[tuple[Losses, Keep]]:
        import torch
        from torch.nn.functional import cross_entropy, normalize

        from zorse.methods import layers

        if self.metric not in ("cosine", "euclidean"):
            raise ZorseError(f"The metric is cosine or euclidean, not {self.metric!r}.")
        x, y, s = map(torch.tensor, (unit(task.features), task.y, task.semantics))
        checked, trained = torch.randperm(len(x)).tensor_split([max(1, len(x) // HELD_BACK)])
        widths = [x.shape[1], *np.atleast_1d(self.hidden).tolist(), s.shape[1]]
        rates = np.atleast_1d(self.dropout).tolist()
        network = layers.perceptron(widths, rates, self.regulariser, self.batch_norm)
        optimiser = layers.optimiser(self.optimiser, network, self.learning_rate)

        def loss(rows: Any) -> Any:
            placed = network(x[rows])
            if self.metric == "euclidean":
                return cross_entropy(placed.relu() @ s.T, y[rows])
            return cross_entropy(self.sharpness * normalize(placed) @ normalize(s).T, y[rows])

        def keep() -> None:
            self.layers_ = best

        lowest, waited = np.inf, 0
        while not self.patience or waited < self.patience:
            network.train()
            steps = [layers.step(optimiser, loss(trained[b])) for b in self._batches(len(trained))]
            network.eval()
            with torch.no_grad():
                validation = loss(checked).item()
            lowest, waited = (validation, 0) if validation < lowest else (lowest, waited + 1)
            if not (self.patience and waited):
                best = layers.frozen(network)
            yield {"training": float(np.mean(steps)), "validation": validation}, keep

    def _scores(self, features: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        rows = unit(features)
        for layer in range(len(self.layers_)):
            weights = self.layers_[str(layer)]
            placed = rows @ weights[:-1] + weights[-1]
            rows = np.maximum(placed, 0)
        if self.metric == "euclidean":
            return np.asarray(-cdist(rows, candidates), np.float32)
        return cosines(placed, candidates)
