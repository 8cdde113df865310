from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from zorse.errors import ZorseError


class HeldOutClasses(BaseCrossValidator):
    """Cross-validation that holds out whole classes, so that each fold tests on unseen ones.

    >>> cross_val_score(ESZSL(), features, y, cv=HeldOutClasses(), params={"semantics": semantics})
    """

    def __init__(self, n_splits: int = 3, random_state: int = 0) -> None:
        self.n_splits, self.random_state = n_splits, random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def _iter_test_masks(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[Any]:
        classes = np.random.default_rng(self.random_state).permutation(np.unique(y))
        if len(classes) < self.n_splits:
            raise ZorseError(f"{self.n_splits} folds need as many classes, not {len(classes)}.")
        return (np.isin(y, held) for held in np.array_split(classes, self.n_splits))
