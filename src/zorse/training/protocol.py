"""Choose on the seen classes, then fit. Only the comparison ever reads the test's items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from zorse import progress
from zorse.classifier.trained import TrainedClassifier
from zorse.errors import ZorseError
from zorse.evaluate.trade_off import TradeOff
from zorse.methods import Method
from zorse.scoring.trained import Trained
from zorse.training import validation
from zorse.training.candidates import CLOSED_FORMS, Candidate, candidates
from zorse.training.dataset import Dataset, View, fifth

MOST_GIVEN_UP = 0.2  # of the seen classes' accuracy, for the unseen ones' sake


@dataclass(frozen=True)
class Trial:
    name: str
    view: View
    choice: validation.Choice
    trained: Trained

    def classifier(self, data: Dataset) -> TrainedClassifier:
        if not self.view.models:
            raise ZorseError("Ready-made features come with no encoder, so make no classifier.")
        names = [model.pinned for model in self.view.models]
        return TrainedClassifier(
            data.classes, trained=self.trained, model=names, device=data.device, exact=data.exact
        )


def _ceiling(method: Method, data: Dataset, view: View, rows: np.ndarray, seed: int) -> float:
    """The largest offset that seen items can afford against the real unseen candidates.

    Those may be more, or more like the seen classes, than the held-out ones of validation were.
    """
    spared = fifth(data.y, rows, seed)
    if data.seen.all() or not spared.any():
        return np.inf
    rest = rows & ~spared
    fitted = clone(method).fit(view.points[rest], data.y[rest], view.semantics)
    curve = TradeOff(fitted.decision_function(view.points[spared]), data.y[spared], data.seen)
    return curve.offset_costing(MOST_GIVEN_UP)


def best_trial(
    data: Dataset, choices: Sequence[Candidate], views: Sequence[View], seed: int
) -> Trial:
    """The method, features and settings that validate best, fitted to all the training items."""
    rows = data.training(seed)
    seen, y = np.unique(data.y[rows], return_inverse=True)
    pairs = [(candidate, view) for view in views for candidate in choices]
    fits = len(validation.folds(y, seed)) * sum(len(each.settings) for each, _ in pairs) + 2
    title = f"Training {', '.join(each.name for each in choices)} (seed {seed})"
    with progress.task(title, fits, announce=True) as advance:
        found = [
            validation.choose(each, view.points[rows], y, view.semantics[seen], seed, advance)
            for each, view in pairs
        ]
        best = int(np.argmax([choice.merit for choice in found]))
        (candidate, view), choice = pairs[best], found[best]
        method = candidate.seeded(seed).set_params(**choice.settings)
        decision = dict(choice.decision)
        decision["offset"] = min(decision["offset"], _ceiling(method, data, view, rows, seed))
        trained = Trained(
            method.fit(view.points[rows], y, view.semantics[seen]),
            data.semantics,
            [data.names[column] for column in seen],
            prototypes=validation.prototypes(view.points[rows], y),
            **decision,
        )
    return Trial(candidate.name, view, choice, trained)


def train(
    data: Dataset,
    method: Any = CLOSED_FORMS,
    *,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> TrainedClassifier:
    """A classifier of all the data's classes, seen and unseen.

    method: a name, whose settings are searched; an estimator; or a list to choose from.
    settings: those that are fixed instead.
    """
    return best_trial(data, candidates(method, settings), data.views, seed).classifier(data)
