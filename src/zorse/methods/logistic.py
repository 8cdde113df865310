"""Logistic regression for the methods that start from class or attribute probabilities."""

import numpy as np

from zorse.descent import minimised
from zorse.methods.base import Task

MOST_AXES = 512  # past these, a regularised regression gives next to no weight


def _softmax(logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The chances, and the logarithms of what they were divided by."""
    peaks = logits.max(1, keepdims=True)
    powers = np.exp(logits - peaks)
    sums = powers.sum(1, keepdims=True)
    return powers / sums, peaks + np.log(sums)


def _sigmoids(logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    totals = np.maximum(logits, 0) + np.log(1 + np.exp(-np.abs(logits)))
    return np.exp(logits - totals), totals


def logistic(
    inputs: np.ndarray, targets: np.ndarray, penalty: float, *, exclusive: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Weights and biases, for one softmax or else for a sigmoid a target.

    scikit-learn would fit hundreds of attributes one after another.
    """
    mean = inputs.mean(0)
    centred = inputs - mean
    # Each weight is scaled by its curvature, so that a few dozen steps are enough.
    scales = 1 / np.sqrt(np.append((centred**2).sum(0) / 50 + penalty, len(inputs) / 50))
    scaled = (np.column_stack([centred, np.ones(len(inputs))]) * scales).astype(np.float32)
    penalties = penalty * np.append(scales[:-1] ** 2, 0)[:, None]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(len(scales), -1)
        logits = scaled @ weights.astype(np.float32)
        chances, totals = (_softmax if exclusive else _sigmoids)(logits)
        misfit = totals.sum(dtype=float) - (targets * logits).sum(dtype=float)
        slope = scaled.T @ (chances - targets) + penalties * weights
        return misfit + (penalties * weights**2).sum() / 2, slope.ravel()

    best = minimised(loss, np.zeros(len(scales) * targets.shape[1]), maxiter=40, maxcor=5)
    weights = (best.reshape(len(scales), -1) * scales[:, None]).astype(np.float32)
    return weights[:-1], weights[-1] - mean @ weights[:-1]


def from_features(
    task: Task, targets: np.ndarray, penalty: float, *, exclusive: bool
) -> tuple[np.ndarray, np.ndarray]:
    axes = task.spectrum.axes[:, :MOST_AXES]
    weights, bias = logistic(task.features @ axes, targets, penalty, exclusive=exclusive)
    return axes @ weights, bias
