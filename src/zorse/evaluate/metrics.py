"""The field's metrics, in points.

Each is a function of the items' weights, so that a bootstrap sorts and compares only once. Calling
scikit-learn's for every resample takes a hundred times as long; the tests hold these against them.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from zorse.evaluate.outcomes import NONE, Outcomes, Taggings
from zorse.evaluate.trade_off import harmonic_mean

Measure = Callable[[np.ndarray], dict[str, float]]

RESAMPLES, BINS = 200, 10


class Estimate(NamedTuple):
    """A figure, and the range of 95% of its bootstrap resamples."""

    value: float
    low: float
    high: float


def _mean(values: np.ndarray, weights: np.ndarray) -> float:
    total = weights.sum()
    return float(values @ weights / total) if total else np.nan


class _Ranking:
    """Items by score, best first; ties count together."""

    def __init__(self, scores: np.ndarray, positive: np.ndarray) -> None:
        self._levels, self._positive = np.unique(-scores, return_inverse=True)[1], positive

    def _counts(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        hits = np.bincount(self._levels, weights * self._positive)
        return hits, np.bincount(self._levels, weights) - hits

    def auroc(self, weights: np.ndarray) -> float:
        hits, misses = self._counts(weights)
        return _mean((hits.cumsum() - hits / 2) / max(hits.sum(), 1e-12), misses)

    def average_precision(self, weights: np.ndarray) -> float:
        hits, misses = self._counts(weights)
        return _mean(hits.cumsum() / np.maximum((hits + misses).cumsum(), 1e-12), hits)


def reliability(outcomes: Outcomes) -> Callable[[np.ndarray], np.ndarray]:
    """For each tenth of the score's range, members' weight, mean score and share right."""
    scored = (outcomes.truth != NONE) & ~np.isnan(outcomes.confidence)
    confidence = np.where(scored, outcomes.confidence, 0)
    best = np.column_stack([outcomes.ranked, outcomes.predicted])[:, 0]  # a refused item's too
    bins, right = np.clip(confidence * BINS, 0, BINS - 1).astype(int), best == outcomes.truth

    def table(weights: np.ndarray) -> np.ndarray:
        sizes, *sums = (
            np.bincount(bins, weights * scored * v, BINS) for v in (1, confidence, right)
        )
        return np.array([sizes, *(total / np.maximum(sizes, 1e-12) for total in sums)])

    return table


def _single(outcomes: Outcomes) -> Measure:
    count, member = len(outcomes.classes), outcomes.truth != NONE
    hits = {k: outcomes.within(k) for k in (1, 3, 5) if k == 1 or k <= outcomes.ranked.shape[1]}
    calibration, refused = reliability(outcomes), outcomes.refused
    ranking = None if outcomes.familiarity is None else _Ranking(outcomes.familiarity, member)

    def measure(weights: np.ndarray) -> dict[str, float]:
        def by_class(classes: np.ndarray, values: np.ndarray | int = 1) -> np.ndarray:
            return np.bincount(classes + 1, weights * values, count + 1)[1:]

        sizes = by_class(outcomes.truth)
        present, right = sizes > 0, {k: by_class(outcomes.truth, hit) for k, hit in hits.items()}
        recall = {k: own / np.maximum(sizes, 1e-12) for k, own in right.items()}
        found = {f"top-{k}": _mean(own, present) for k, own in recall.items()}
        found["accuracy"] = _mean(hits[1], weights * member)
        f1 = 2 * right[1] / np.maximum(sizes + by_class(outcomes.predicted), 1e-12)
        found["macro-F1"] = _mean(f1, present)
        if outcomes.seen is not None:
            seen, unseen = present & outcomes.seen, present & ~outcomes.seen
            sides = np.array([_mean(recall[1], seen), _mean(recall[1], unseen)])
            found |= {"seen": sides[0], "unseen": sides[1]}
            found["harmonic mean"] = float(harmonic_mean(*sides))
            found |= {f"unseen top-{k}": _mean(recall[k], unseen) for k in hits if k > 1}
        if ranking:
            found["unknown AUROC"] = ranking.auroc(weights) if present.any() else np.nan
        if refused is not None:
            kept, turned = _mean(~refused, weights * member), _mean(refused, weights * ~member)
            found |= {"members kept": kept, "strangers refused": turned}
        sizes, claimed, earned = calibration(weights)
        return found | {"calibration error": _mean(np.abs(claimed - earned), sizes)}

    return measure


def _multiple(taggings: Taggings) -> Measure:
    truth, predicted = taggings.truth, taggings.predicted
    rankings = [_Ranking(*pair) for pair in zip(taggings.scores.T, truth.T, strict=True)]
    tables = [each.astype(np.float32) for each in (truth, predicted, truth & predicted)]
    exact = (truth == predicted).all(1)
    # From short lists it is a lower figure, which must not pass for the published one.
    listed = np.count_nonzero(taggings.scores, 1).max()
    name = "mean average precision" + (f", top {listed}" if listed < truth.shape[1] else "")

    def measure(weights: np.ndarray) -> dict[str, float]:
        sizes, claimed, right = (weights.astype(np.float32) @ table for table in tables)
        precisions = np.nan_to_num([ranking.average_precision(weights) for ranking in rankings])
        return {
            name: _mean(precisions, sizes > 0) if listed else np.nan,
            "macro-F1": _mean(2 * right / np.maximum(sizes + claimed, 1e-12), sizes > 0),
            "micro-F1": float(2 * right.sum() / max((sizes + claimed).sum(), 1e-12)),
            "exact match": _mean(exact, weights),
        }

    return measure


def _measure(outcomes: Outcomes | Taggings) -> Measure:
    return _single(outcomes) if isinstance(outcomes, Outcomes) else _multiple(outcomes)


def figures(outcomes: Outcomes | Taggings) -> dict[str, float]:
    """Those that the outcomes allow."""
    found = _measure(outcomes)(np.ones(len(outcomes.truth)))
    return {name: float(100 * value) for name, value in found.items() if not np.isnan(value)}


def estimates(outcomes: Outcomes | Taggings) -> dict[str, Estimate]:
    measure, count, random = _measure(outcomes), len(outcomes.truth), np.random.default_rng(0)
    draws = (np.bincount(random.integers(count, size=count), None, count) for _ in range(RESAMPLES))
    resamples = [measure(draw.astype(float)) for draw in draws]
    return {
        name: Estimate(
            value, *(100 * np.nanquantile([r[name] for r in resamples], [0.025, 0.975])).tolist()
        )
        for name, value in figures(outcomes).items()
    }


def table(found: dict[str, Estimate]) -> list[list[str]]:
    rows = [[name, f"{e.value:.1f}", f"{e.low:.1f} to {e.high:.1f}"] for name, e in found.items()]
    return [["metric", "points", "95% interval"], *rows]
