"""What a scorer hands to the decision."""

from dataclasses import dataclass

import numpy as np


def softmax(logits: np.ndarray, axis: int = -1) -> np.ndarray:  # SciPy's would slow every start
    powers = np.exp(logits - logits.max(axis, keepdims=True))
    return np.asarray(powers / powers.sum(axis, keepdims=True))


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))


@dataclass(frozen=True)
class Evidence:
    """What a scorer finds out about a batch of items."""

    logits: np.ndarray  # (items, classes): their softmax says which class, if it is one of them
    belonging: np.ndarray  # (items, classes): log-odds of membership, each class on its own
    familiarity: np.ndarray  # (items,): log-odds of membership in any class
