"""Vectors of unit length."""

from collections.abc import Callable, Sequence

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1. A row of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12))


def averaged(
    embed: Callable[[Sequence[str]], np.ndarray], groups: Sequence[Sequence[str]]
) -> np.ndarray:
    """The mean direction of each group of phrases."""
    vectors = embed([phrase for group in groups for phrase in group])
    return unit(np.add.reduceat(vectors, np.cumsum([0, *map(len, groups[:-1])])))
