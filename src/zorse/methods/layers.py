"""The PyTorch parts of the neural methods."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn, optim

from zorse.errors import ZorseError
from zorse.methods.iterative import array


class GaussianNoise(nn.Dropout):
    """Adds noise whose deviation is the rate."""

    def forward(self, x: Tensor) -> Tensor:
        return x + self.p * torch.randn_like(x) if self.training else x


class GaussianDropout(nn.Dropout):
    """Multiplies by noise with the mean and variance that dropout's mask has."""

    def forward(self, x: Tensor) -> Tensor:
        deviation: float = (self.p / (1 - self.p)) ** 0.5
        return x * (1 + deviation * torch.randn_like(x)) if self.training else x


REGULARISERS = {
    "dropout": nn.Dropout,
    "gaussian-noise": GaussianNoise,
    "gaussian-dropout": GaussianDropout,
}
OPTIMISERS = {
    "adagrad": optim.Adagrad,
    "adam": optim.Adam,
    "sgd": optim.SGD,
    "nadam": optim.NAdam,
    "rmsprop": optim.RMSprop,
}


def _chosen(name: str, choices: dict[str, Any]) -> Any:
    if str(name).lower() not in choices:
        raise ZorseError(f"{name!r} is not one of {', '.join(choices)}.")
    return choices[name.lower()]


def optimiser(name: str, network: nn.Module, rate: float, **more: Any) -> optim.Optimizer:
    fused = {"fused": True} if name in ("adam", "adagrad") else {}  # one pass over the weights
    made: optim.Optimizer = _chosen(name, OPTIMISERS)(network.parameters(), rate, **fused, **more)
    return made


def step(optimiser: optim.Optimizer, loss: Tensor) -> float:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    return loss.item()


def perceptron(
    widths: Sequence[int], rates: Sequence[float], regulariser: str, batch_norm: bool
) -> nn.Sequential:
    network = nn.Sequential()
    for number, (inputs, outputs) in enumerate(pairwise(widths[:-1])):
        network.extend([nn.Linear(inputs, outputs), nn.ReLU()])
        if batch_norm and number == 0:
            network.append(nn.BatchNorm1d(outputs))
        if number < len(rates):
            network.append(_chosen(regulariser, REGULARISERS)(rates[number]))
    return network.append(nn.Linear(widths[-2], widths[-1]))


def frozen(network: nn.Sequential) -> dict[str, np.ndarray]:
    """Each linear layer's weights, with its bias as the last row and any batch norm folded in."""
    layers: dict[str, np.ndarray] = {}
    norm: Any = None
    for module in network:
        if isinstance(module, nn.BatchNorm1d):
            norm = module
        elif isinstance(module, nn.Linear):
            weights, bias = module.weight.T, module.bias.clone()
            if norm is not None:
                scale = norm.weight / (norm.running_var + norm.eps).sqrt()
                bias = bias + (norm.bias - scale * norm.running_mean) @ weights
                weights, norm = scale[:, None] * weights, None
            layers[str(len(layers))] = array(torch.vstack([weights, bias]))
    return layers
