"""What adapting and examples both learn: a linear correction to the logits."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Head:
    kept: np.ndarray  # the share of the earlier logits that stays
    weights: np.ndarray  # (dimensions, classes)
    bias: np.ndarray

    def __call__(self, points: np.ndarray, logits: np.ndarray) -> np.ndarray:
        return np.asarray(self.kept * logits + points @ self.weights + self.bias)


def whitening(points: np.ndarray, spread: np.ndarray, strength: float) -> np.ndarray:
    """A matrix that damps the directions in which `spread` varies most.

    It leaves the centred `points` with a mean squared length of 1.
    """
    variances, axes = np.linalg.eigh(spread.T.astype(float) @ spread)
    relative = np.maximum(variances, 0) / max(variances.mean(), 1e-9)
    matrix = axes / np.sqrt(1 + strength * relative)
    length = np.sqrt((((points - points.mean(0)) @ matrix) ** 2).sum(1).mean())
    # Near-duplicates must not be stretched until their noise looks like a difference.
    return np.asarray(matrix / max(length, 0.1), np.float32)
