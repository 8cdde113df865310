"""Methods that are trained by gradient steps. PyTorch fits them; NumPy runs them."""

import copy
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from zorse.errors import ZorseError
from zorse.methods.base import Method, Settings, Task

Losses = dict[str, float]
Keep = Callable[[], None]  # copies the network as it stands into the method's arrays


class Iterative(Method):
    """`history_` holds each loss by epoch."""

    epochs: int
    batch_size: int
    random_state: int

    @abstractmethod
    def _epochs(self, task: Task) -> Iterator[tuple[Losses, Keep]]:
        """Train an epoch at a time, for as long as asked or until stopping early."""

    def _stages(self, task: Task, stops: Sequence[int]) -> Iterator[None]:
        import torch

        if min(*stops, self.batch_size) < 1:
            raise ZorseError("epochs and batch_size must be 1 or more.")
        with torch.random.fork_rng(devices=[]):  # the caller's own random numbers go on as before
            torch.manual_seed(self.random_state)
            epochs = self._epochs(task)
            past: list[tuple[Losses, Keep]] = []
            for stop in stops:
                past += islice(epochs, stop - len(past))
                self.history_ = {k: np.array([each[k] for each, _ in past]) for k in past[0][0]}
                if not all(np.isfinite(losses[-1]) for losses in self.history_.values()):
                    raise ZorseError(f"{self} diverged. Lower its learning_rate.")
                past[-1][1]()
                yield

    def _learn(self, task: Task) -> None:
        list(self._stages(task, [self.epochs]))

    def fit_each(
        self, settings: Sequence[Settings], features: Any, y: Any, semantics: Any
    ) -> Iterator[Self]:
        """Neighbouring settings that differ in `epochs` alone are stages of one run."""
        for rest, group in groupby(settings, lambda each: {**each, "epochs": None}):
            stops = [each.get("epochs", self.epochs) for each in group]
            method, stages = clone(self).set_params(**rest), {}
            task, ordered = method._task(features, y, semantics), sorted(stops)
            for _, stop in zip(method._stages(task, ordered), ordered, strict=True):
                stages[stop] = copy.copy(method).set_params(epochs=stop)
            yield from (stages[stop] for stop in stops)

    def _batches(self, count: int) -> Sequence[Any]:
        """Shuffled rows, in batches of even size: batch norm fails on a last batch of one."""
        import torch

        return torch.randperm(count).tensor_split(max(1, round(count / max(2, self.batch_size))))


def array(tensor: Any) -> np.ndarray:
    return np.array(tensor.detach().numpy(), order="C")
