"""Learning from unlabelled items: soft k-means, started from the classes' names.

Each class's centre moves to the items that it wins. If the classes look about equally common,
those that win too much are also held back. The fewer the items and the more lopsided their
classes, the less of all this is trusted.
"""

from dataclasses import dataclass

import numpy as np

from zorse.decision import softmax
from zorse.scoring.linear import Head, whitening

ROUNDS = 8
PHANTOMS = 1.0  # items at the overall mean that every centre starts with
UNCERTAINTY = 0.3  # the squared distance from that mean expected of a centre never seen
HALF_TRUST = 50  # items
BALANCE = 0.7
EVEN, LOPSIDED = (0.92, 0.97), (0.5, 0.9)  # evenness at which balancing and full trust set in
LEAST_TRUST = 0.3


@dataclass(frozen=True)
class Style:
    kept: float  # of the names' logits
    pull: float  # of the centres
    sharpening: float
    whitening: float


def _evenness(logits: np.ndarray) -> float:
    """1 for classes that are equally common, as far as this many items can show."""
    count, classes = logits.shape
    shares = softmax(2 * logits).mean(0)
    entropy = -(shares * np.log(shares + 1e-12)).sum()
    return float(np.exp(entropy + min((classes - 1) / (2 * count), 0.5)) / classes)


def adapt(points: np.ndarray, named: np.ndarray, judged: np.ndarray, style: Style) -> Head:
    """`judged` is what entailment adds to the logits by name; it guides and is not learnt."""
    count, classes = named.shape
    evenness = _evenness(named + judged)
    trust = count / (count + HALF_TRUST) * np.interp(evenness, LOPSIDED, (LEAST_TRUST, 1))
    balance = np.interp(evenness, EVEN, (0, BALANCE))

    mean = points.mean(0)
    matrix = whitening(points, points - mean, style.whitening * trust)
    placed = (points - mean) @ matrix
    lengths = (placed**2).sum(1, keepdims=True)
    logits, held = named + 2 * judged, np.zeros(classes)
    for _ in range(ROUNDS):
        shares = softmax(style.sharpening * logits)
        sizes = shares.sum(0) + PHANTOMS
        centres = shares.T @ placed / sizes[:, None]
        held = held / 2 - balance * np.log(sizes / sizes.mean())
        bias = held - style.pull / 2 * ((centres**2).sum(1) + UNCERTAINTY * PHANTOMS / sizes)
        closeness = placed @ centres.T - shares * lengths / sizes  # less each item's own pull
        logits = style.kept * named + 2 * judged + style.pull * closeness + bias

    weights = style.pull * matrix @ centres.T
    parts = (1 - trust * (1 - style.kept), trust * weights, trust * (bias - mean @ weights))
    return Head(*(np.asarray(part, np.float32) for part in parts))
