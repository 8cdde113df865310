import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.spatial.distance import cdist

from zorse.methods.base import Task
from zorse.methods.iterative import Iterative, Keep, Losses
from zorse.methods.logistic import logistic
from zorse.methods.spectrum import principal

SLOPE = 0.2  # of the LeakyReLU
GRADIENT_PENALTY, CRITIC_STEPS, CLASS_LOSS = 10, 5, 0.01
NOISE = 32  # dimensions
EPOCH_STEPS = 20  # of the generator, at least: a small set needs as many steps as a large one


@dataclass(eq=False, repr=False)
class FeatureGAN(Iterative):
    """f-CLSWGAN (Xian and others, 2018): make features for unseen classes, then classify them.

    A conditional Wasserstein GAN learns to make features from noise and a class's semantics. A
    softmax classifier is then fitted to `samples` features of each candidate. A seen class's are
    real up to a fifth and otherwise made too, so that looking made is no sign of being unseen. To
    train on a CPU, it works on the features' first `components` principal axes, and `hidden` is
    smaller than the paper's 4,096.

    >>> FeatureGAN().fit(features, y, semantics).decision_function(new_features, candidates)
    """

    hidden: int = 512
    components: int = 128
    samples: int = 300
    penalty: float = 400.0  # of the last classifier
    learning_rate: float = 0.001
    batch_size: int = 64
    epochs: int = 20
    random_state: int = 0
    standardise: bool = True

    grid: ClassVar[dict[str, Any]] = {"epochs": (10, 20)}

    def _epochs(self, task: Task) -> Iterator[tuple[Losses, Keep]]:
        import torch
        from torch import nn

        from zorse.methods import layers

        axes = task.spectrum.axes[:, : self.components]
        self.axes_ = axes / (task.features @ axes).std(0).mean()
        span = principal(task.semantics)[1].astype("f")  # the generator cannot learn outside it
        self.span_ = span * np.sqrt(NOISE / ((task.semantics @ span) ** 2).sum(1).mean())
        real = task.features @ self.axes_
        x, y, s = map(torch.tensor, (real, task.y, task.semantics @ self.span_))
        weights, bias = map(torch.tensor, logistic(real, task.one_hot, 10, exclusive=True))

        def network(inputs: int, outputs: int) -> Any:
            first = nn.Linear(inputs + s.shape[1], self.hidden)
            return nn.Sequential(first, nn.LeakyReLU(SLOPE), nn.Linear(self.hidden, outputs))

        generator, critic = network(NOISE, x.shape[1]), network(x.shape[1], 1)
        making, judging = (
            layers.optimiser("adam", each, self.learning_rate, betas=(0.5, 0.999))
            for each in (generator, critic)
        )

        def draw() -> tuple[Any, Any, Any]:
            rows = torch.randint(len(x), (self.batch_size,))
            noise = torch.randn(len(rows), NOISE)
            return x[rows], generator(torch.hstack([noise, s[y[rows]]])), y[rows]

        def critic_loss() -> Any:
            with torch.no_grad():
                true, made, classes = draw()
                between = torch.hstack([true.lerp(made, torch.rand(len(true), 1)), s[classes]])
                slopes = torch.where(critic[0](between) > 0, 1, SLOPE)
            # With one hidden layer the gradient has a closed form, which saves a backward pass.
            gradient = slopes * critic[2].weight @ critic[0].weight[:, : x.shape[1]]
            both = critic(torch.hstack([torch.vstack([made, true]), s[classes].repeat(2, 1)]))
            gap = both[: len(true)].mean() - both[len(true) :].mean()
            return gap + GRADIENT_PENALTY * ((gradient.norm(dim=1) - 1) ** 2).mean()

        def generator_loss() -> Any:
            _, made, classes = draw()
            mistakes = nn.functional.cross_entropy(made @ weights + bias, classes)
            return CLASS_LOSS * mistakes - critic(torch.hstack([made, s[classes]])).mean()

        def keep() -> None:
            kept = [np.flatnonzero(task.y == c)[: self.samples // 5] for c in range(len(s))]
            self.real_, self.real_classes_ = real[np.hstack(kept)], task.y[np.hstack(kept)]
            self.layers_, self._last = layers.frozen(generator), None

        while True:
            distances = []
            for _ in range(max(EPOCH_STEPS, len(x) // (CRITIC_STEPS * self.batch_size))):
                distances += [-layers.step(judging, critic_loss()) for _ in range(CRITIC_STEPS)]
                layers.step(making, generator_loss())
            yield {"Wasserstein distance": float(np.mean(distances))}, keep

    def _made(self, candidate: np.ndarray, count: int) -> np.ndarray:
        noise = np.random.default_rng(self.random_state).standard_normal((count, NOISE), "f")
        first, second = self.layers_["0"], self.layers_["1"]
        hidden = noise @ first[:NOISE] + candidate @ self.span_ @ first[NOISE:-1] + first[-1]
        return np.asarray(np.maximum(hidden, SLOPE * hidden) @ second[:-1] + second[-1])

    def _classifier(self, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        parts = []
        for one, gaps in zip(candidates, cdist(candidates, self.seen_semantics_), strict=True):
            real = self.real_[(self.real_classes_ == gaps.argmin()) & (gaps.min() < 1e-5)]
            parts += [real, self._made(one, self.samples - len(real))]
        targets = np.repeat(np.eye(len(candidates), dtype="f"), self.samples, 0)
        return logistic(np.vstack(parts), targets, self.penalty, exclusive=True)

    def _scores(self, features: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        key, last = zlib.crc32(candidates.tobytes()), getattr(self, "_last", None)
        if last is None or last[0] != key:
            last = self._last = (key, *self._classifier(candidates))  # type: ignore[assignment]
        return np.asarray(features @ self.axes_ @ last[1] + last[2])

    def affinity(self, features: Any, candidates: Any) -> np.ndarray:
        features, candidates = self._inputs(features, candidates)
        centres = [self._made(candidate, NOISE).mean(0) for candidate in candidates]
        return np.asarray(-cdist(features @ self.axes_, centres))
