"""What every method shares: its interface, its checks and the standardising of its inputs."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from zorse.directions import unit
from zorse.errors import ZorseError
from zorse.methods.spectrum import Ridge, Spectrum

Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Task:
    """The seen classes alone. What is derived from them is shared by all settings."""

    features: np.ndarray  # (items, dimensions)
    y: np.ndarray  # rows of `semantics`
    semantics: np.ndarray  # (seen classes, dimensions)

    @cached_property
    def one_hot(self) -> np.ndarray:
        return np.asarray(self.y[:, None] == np.arange(len(self.semantics)), np.float32)

    @cached_property
    def spectrum(self) -> Spectrum:
        return Spectrum(self.features, self.one_hot)

    @cached_property
    def ridge(self) -> Ridge:
        return Ridge(self.features, self.one_hot)


def matrix(values: Any, name: str, width: int | None = None) -> np.ndarray:
    try:
        array = np.asarray(values, np.float32)
    except (TypeError, ValueError) as error:
        raise ZorseError(f"The {name} must be numbers, in rows of one length.") from error
    if array.ndim != 2 or array.shape[1] != (width or array.shape[1] or 1):
        raise ZorseError(f"The {name} have the shape {array.shape}, not (rows, {width or 'n'}).")
    for row in np.flatnonzero(~np.isfinite(array).all(1)):
        raise ZorseError(f"Row {row} of the {name} holds NaN or infinity.")
    return array


class Method(ClassifierMixin, BaseEstimator, ABC):
    """Learns on the seen classes, then ranks any candidates by their semantics alone.

    With `standardise`, features and semantics are scaled to unit length, centred on the seen
    ones and scaled again, so that default settings suit any encoder. Learnt state is arrays alone.
    """

    grid: ClassVar[dict[str, Sequence[Any]]]  # what `zorse train` searches
    standardise: bool

    @abstractmethod
    def _learn(self, task: Task) -> None: ...

    @abstractmethod
    def _scores(self, features: np.ndarray, candidates: np.ndarray) -> np.ndarray: ...

    def _placed(self, rows: np.ndarray, mean: np.ndarray) -> np.ndarray:
        return unit(unit(rows) - mean) if self.standardise else rows

    def _task(self, features: Any, y: Any, semantics: Any) -> Task:
        features, y = matrix(features, "features"), np.asarray(y)
        self.semantics_ = matrix(semantics, "semantics")
        self.classes_ = np.arange(len(self.semantics_))
        if y.shape != (len(features),):
            raise ZorseError(f"There are {len(features)} rows of features and {y.size} labels.")
        if y.dtype.kind not in "iu" or not np.isin(y, self.classes_).all():
            raise ZorseError(f"Labels are rows of the semantics: 0 to {len(self.classes_) - 1}.")
        self.seen_, y = np.unique(y, return_inverse=True)
        if len(self.seen_) < 2:
            raise ZorseError("Training needs items of two classes or more.")
        seen = self.semantics_[self.seen_]
        self.feature_mean_, self.semantic_mean_ = unit(features).mean(0), unit(seen).mean(0)
        self.seen_semantics_ = self._placed(seen, self.semantic_mean_)
        return Task(self._placed(features, self.feature_mean_), y, self.seen_semantics_)

    def fit(self, features: Any, y: Any, semantics: Any) -> Self:
        """`y` indexes the rows of `semantics`. Rows without items play no part in learning."""
        self._learn(self._task(features, y, semantics))
        return self

    def fit_each(
        self, settings: Sequence[Settings], features: Any, y: Any, semantics: Any
    ) -> Iterator[Self]:
        """A fitted copy for each of `settings`, with the work that they share done once."""
        start = clone(self)
        task = start._task(features, y, semantics)
        for each in settings:
            method = copy.copy(start).set_params(**each)
            if method.standardise == start.standardise:
                method._learn(task)
                yield method
            else:
                yield method.fit(features, y, semantics)

    def _inputs(self, features: Any, candidates: Any) -> tuple[np.ndarray, np.ndarray]:
        check_is_fitted(self)
        features = matrix(features, "features", len(self.feature_mean_))
        given = self.semantics_ if candidates is None else candidates
        candidates = matrix(given, "candidates", len(self.semantic_mean_))
        return (
            self._placed(features, self.feature_mean_),
            self._placed(candidates, self.semantic_mean_),
        )

    def decision_function(self, features: Any, candidates: Any = None) -> np.ndarray:
        """(items, candidates). The candidates are semantics; by default, the fitted ones."""
        return self._scores(*self._inputs(features, candidates))

    def affinity(self, features: Any, candidates: Any) -> np.ndarray:
        """Scores in which each candidate stands alone, to try out made-up ones."""
        return self.decision_function(features, candidates)

    def predict(self, features: Any, candidates: Any = None) -> np.ndarray:
        """The row of each item's best candidate."""
        return np.asarray(self.decision_function(features, candidates).argmax(1))

    def score(self, features: Any, y: Any, candidates: Any = None) -> float:
        """Mean per-class accuracy. By default the candidates are the classes in `y` alone."""
        present, places = np.unique(y, return_inverse=True)
        if candidates is None:
            right = self.predict(features, self.semantics_[present]) == places
        else:
            right = self.predict(features, candidates) == np.asarray(y)
        return float(np.mean(np.bincount(places, right) / np.bincount(places)))


def cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.asarray(unit(first) @ unit(second).T)
