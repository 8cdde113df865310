"""Learning from examples, of some classes or all.

A logistic regression, which starts from the names' logits, shares out the probability of the seen
classes. Their total against the unseen ones is left to the names and to how near the item is to
the examples, so that classes with examples cannot swallow those without.
"""

from dataclasses import dataclass

import numpy as np

from zorse.decision import Evidence, softmax
from zorse.encoders.phrases import unit
from zorse.scoring.linear import Head, whitening

KEPT, KEPT_DOUBT = 0.8, 0.1  # the names' weight: its prior mean and deviation
KINSHIP = 0.15  # members are expected this much of the way from rivals to a cosine of 1
GATE, GATE_LIMIT = 0.75, 3.0
VOUCH = 2.0  # log-odds of belonging for each unit of nearness


@dataclass(frozen=True)
class Style:
    freedom: float  # the prior variance of the weights
    doubt: float  # the chance that an example is mislabelled
    whitening: float
    gate: float  # in place of GATE, for a class whose name fits its examples
    unrelated: float  # the usual cosine of items of two classes


@dataclass(frozen=True)
class Lesson:
    seen: np.ndarray  # the classes that had examples
    head: Head  # over those classes
    prototypes: np.ndarray
    levels: np.ndarray  # the cosine with a prototype that rivals reach, and that members do
    gates: np.ndarray  # logits for a unit of nearness to each prototype
    lift: np.ndarray  # logits that make up for a name that does not describe the examples

    def _nearness(self, points: np.ndarray, between: float) -> np.ndarray:
        rival, member = self.levels
        level = rival + between * (member - rival)
        return np.asarray((points @ self.prototypes.T - level) / max(0.2 * (1 - rival), 0.01))

    def logits(self, points: np.ndarray, before: np.ndarray) -> np.ndarray:
        own = self.head(points, before[:, self.seen])
        near = self._nearness(points, 0.9)
        gate = np.clip(self.gates[near.argmax(1)] * near.max(1), -GATE_LIMIT, GATE_LIMIT)
        total = np.logaddexp.reduce(before[:, self.seen] + self.lift, 1) + gate
        after = before.copy()
        after[:, self.seen] = own + (total - np.logaddexp.reduce(own, 1))[:, None]
        return after

    def vouched(self, points: np.ndarray, found: Evidence) -> Evidence:
        """An item that is like a class's examples belongs, whatever its name says."""
        near, belonging = VOUCH * self._nearness(points, 0.5), found.belonging.copy()
        belonging[:, self.seen] = np.maximum(belonging[:, self.seen], near)
        return Evidence(found.logits, belonging, np.maximum(found.familiarity, near.max(1)))


def learn(
    points: np.ndarray,
    members: np.ndarray,
    before: np.ndarray,
    judged: np.ndarray,
    shortfall: np.ndarray,
    style: Style,
) -> Lesson:
    """`members` marks each example's classes; `shortfall` is how far each name is from fitting."""
    seen = np.flatnonzero(members.any(0))
    members = members[:, seen].astype(np.float32)
    counts, sums = members.sum(0), members.T @ points
    lift = np.maximum(0, (members * shortfall[:, seen]).sum(0) / counts)
    labelled = members.any(1)
    head = _regression(
        points[labelled],
        members[labelled],
        before[labelled][:, seen],
        judged[labelled][:, seen],
        style,
    )
    gates = np.interp(lift, (0, 2), (style.gate, GATE))
    return Lesson(seen, head, unit(sums), _levels(points, members, style), gates, lift)


def _levels(points: np.ndarray, members: np.ndarray, style: Style) -> np.ndarray:
    sums = members.T @ points
    rivals = np.where(members > 0, -np.inf, points @ unit(sums).T).max(1)
    rival = rivals[np.isfinite(rivals)].mean() if np.isfinite(rivals).any() else style.unrelated
    rows, own = np.nonzero(members * (members.sum(0) > 1))
    left_out = (points[rows] * unit(sums[own] - points[rows])).sum()
    member = (left_out + 2 * (rival + KINSHIP * (1 - rival))) / (len(rows) + 2)
    return np.array([rival, max(member, rival)], np.float32)


def _regression(
    points: np.ndarray, members: np.ndarray, before: np.ndarray, judged: np.ndarray, style: Style
) -> Head:
    from scipy.optimize import minimize

    (count, dimensions), classes = points.shape, members.shape[1]
    targets = members / members.sum(1, keepdims=True)
    within = points - targets @ (members.T @ points / members.sum(0)[:, None])
    matrix = whitening(points, within, style.whitening * min(1.0, count / dimensions))
    mean = points.mean(0)
    placed = (points - mean) @ matrix
    targets = (1 - style.doubt) * targets + style.doubt * softmax(before + judged)
    # Having more examples of a class is no sign that it is more common.
    offset = judged + np.log(members.sum(0))
    before = before - before.mean(1, keepdims=True)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        kept, weights = KEPT + KEPT_DOUBT * flat[0], flat[1:].reshape(dimensions, classes)
        logits = kept * before + offset + placed @ weights.astype(np.float32)
        error = (softmax(logits) - targets).astype(np.float32)
        fit = np.logaddexp.reduce(logits, 1).sum() - (targets * logits).sum()
        prior = (flat[0] ** 2 + (weights**2).sum() / style.freedom) / 2
        slope = placed.T @ error + weights / style.freedom
        return fit + prior, np.append(KEPT_DOUBT * (error * before).sum() + flat[0], slope)

    start = np.zeros(1 + dimensions * classes)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
    weights = matrix @ best[1:].reshape(dimensions, classes)
    parts = (max(0, KEPT + KEPT_DOUBT * best[0]), weights, -mean @ weights)
    return Head(*(np.asarray(part, np.float32) for part in parts))
