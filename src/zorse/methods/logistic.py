"""Logistic regression for the methods that start from class or attribute probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from zorse.methods.base import Task

MOST_AXES = 512  # past these, a regularised regression gives next to no weight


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
        chances = softmax(logits, 1) if exclusive else expit(logits)
        totals = np.logaddexp.reduce(logits, 1) if exclusive else np.logaddexp(0, logits)
        misfit = totals.sum(dtype=float) - (targets * logits).sum(dtype=float)
        slope = scaled.T @ (chances - targets) + penalties * weights
        return misfit + (penalties * weights**2).sum() / 2, slope.ravel()

    start, options = np.zeros(len(scales) * targets.shape[1]), {"maxiter": 40, "maxcor": 5}
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
    weights = (best.reshape(len(scales), -1) * scales[:, None]).astype(np.float32)
    return weights[:-1], weights[-1] - mean @ weights[:-1]


def from_features(
    task: Task, targets: np.ndarray, penalty: float, *, exclusive: bool
) -> tuple[np.ndarray, np.ndarray]:
    axes = task.spectrum.axes[:, :MOST_AXES]
    weights, bias = logistic(task.features @ axes, targets, penalty, exclusive=exclusive)
    return axes @ weights, bias
