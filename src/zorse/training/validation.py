"""Choosing on seen classes that are held out in turn and treated as unseen.

Nothing here is given an unseen class's items or semantics.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from zorse.directions import unit
from zorse.evaluate.trade_off import TradeOff
from zorse.methods import HeldOutClasses
from zorse.scoring.trained import signals
from zorse.training.candidates import Candidate
from zorse.training.dataset import fifth

DOUBTED, STRANGE = 0.05, 0.02  # shares of members below each signal's level, and called strangers


@dataclass(frozen=True)
class Fold:
    trained: np.ndarray  # which items are learnt from
    checked: np.ndarray  # the held-out classes' items, and a fifth of the others'
    seen: np.ndarray  # which classes are learnt from


@dataclass(frozen=True)
class Choice:
    settings: dict[str, Any]
    merit: float
    tried: list[tuple[dict[str, Any], float]]
    decision: dict[str, Any]  # the fields of `Trained` that turn scores into answers


def folds(y: np.ndarray, seed: int) -> list[Fold]:
    count, result = y.max() + 1, []
    for _, held in HeldOutClasses(2 if count in (4, 5) else 3, seed).split(y, y):
        seen = ~np.isin(np.arange(count), y[held])
        spared = fifth(y, seen[y], seed)
        checked = ~seen[y] | spared if spared.any() else np.ones(len(y), bool)
        result.append(Fold(seen[y] & ~spared, checked, seen))
    return result


def prototypes(points: np.ndarray, y: np.ndarray) -> np.ndarray:
    return unit(np.array([unit(points[y == column]).sum(0) for column in np.unique(y)]))


def choose(
    candidate: Candidate,
    points: np.ndarray,
    y: np.ndarray,
    semantics: np.ndarray,
    seed: int,
    advance: Callable[[int], None],
) -> Choice:
    """The settings with the best mean of zero-shot accuracy and harmonic mean."""
    settings, splits = candidate.settings, folds(y, seed)
    scores: list[list[np.ndarray]] = [[] for _ in settings]
    for fold in splits:
        given, checked = (points[fold.trained], y[fold.trained], semantics), points[fold.checked]
        fitted = candidate.seeded(seed).fit_each(settings, *given)
        for own, method in zip(scores, fitted, strict=True):
            own.append(method.decision_function(checked))
            advance(1)

    truth = np.concatenate([y[fold.checked] for fold in splits])
    seen = np.vstack([np.tile(fold.seen, (fold.checked.sum(), 1)) for fold in splits])
    curves = [TradeOff(np.vstack(own), truth, seen) for own in scores]
    merits = [50 * (curve.zero_shot + curve.harmonic.max()) for curve in curves]
    best = int(np.argmax(merits))

    curve = curves[best]
    moved = np.vstack(scores[best]) - curve.offset * seen
    sharpness = _sharpness(moved, truth, curve.weights)
    parts = np.split(sharpness * moved, np.cumsum([fold.checked.sum() for fold in splits])[:-1])
    found = np.vstack(
        [
            signals(points[f.checked], logits, prototypes(points[f.trained], y[f.trained]))
            for f, logits in zip(splits, parts, strict=True)
        ]
    )
    levels = np.array([np.quantile(found, DOUBTED, 0), found.std(0) / 2 + 1e-6])
    stranger = np.quantile(((found - levels[0]) / levels[1]).min(1), STRANGE)
    decision = {"offset": curve.offset, "sharpness": sharpness, "stranger": float(stranger)}
    tried = list(zip(settings, merits, strict=True))
    return Choice(settings[best], merits[best], tried, decision | {"levels": levels})


def _sharpness(scores: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> float:
    """The factor under which the softmax gives the truth its highest likelihood."""
    spread = float(scores.std(1).mean()) + 1e-12

    def loss(power: float) -> float:
        chances = log_softmax(np.exp(power) / spread * scores, 1)
        return float(-weights @ chances[np.arange(len(truth)), truth])

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 4), method="bounded").x) / spread)
