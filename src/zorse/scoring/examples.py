"""Learning from examples, of some classes or all.

A regression shares out the probability of the seen classes. Their total against the unseen ones is
left to the names and to how near the item is to the examples, so that classes with examples cannot
swallow those without.
"""

from dataclasses import dataclass

import numpy as np

from zorse.decision import Evidence
from zorse.directions import unit
from zorse.scoring import regression
from zorse.scoring.linear import Head

KINSHIP = 0.15  # members are expected this much of the way from rivals to a cosine of 1
GATE, GATE_LIMIT = 0.75, 3.0
VOUCH = 2.0  # log-odds of belonging for each unit of nearness


@dataclass(frozen=True)
class Style:
    regression: regression.Style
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
    sharpness: float,
    style: Style,
) -> Lesson:
    """`members` marks each example's classes; `shortfall` is how far each name is from fitting."""
    seen = np.flatnonzero(members.any(0))
    members = members[:, seen].astype(np.float32)
    counts, sums = members.sum(0), members.T @ points
    lift = np.maximum(0, (members * shortfall[:, seen]).sum(0) / counts)
    labelled = members.any(1)
    head = regression.fit(
        points[labelled],
        members[labelled],
        before[labelled][:, seen],
        judged[labelled][:, seen],
        sharpness,
        style.regression,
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
