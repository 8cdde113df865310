"""Seen against unseen accuracy, for every offset that could be taken from the seen classes."""

import numpy as np

PLATEAU = 0.98  # of the best harmonic mean; its very peak is mostly noise


def harmonic_mean(seen: np.ndarray, unseen: np.ndarray) -> np.ndarray:
    return np.asarray(2 * seen * unseen / np.maximum(seen + unseen, 1e-12))


class TradeOff:
    """`seen` marks the classes, for all items or for each. Accuracies are means over classes."""

    def __init__(self, scores: np.ndarray, truth: np.ndarray, seen: np.ndarray) -> None:
        seen, rows = np.broadcast_to(seen, scores.shape), np.arange(len(truth))
        member = seen[rows, truth]
        self.weights = np.zeros(len(truth))  # they sum to 1 on each side
        for side in (member, ~member):
            _, places, counts = np.unique(truth[side], return_inverse=True, return_counts=True)
            self.weights[side] = 1 / (counts[places] * len(counts))

        sides = np.where(seen, scores, -np.inf), np.where(seen, -np.inf, scores)
        margins = sides[0].max(1) - sides[1].max(1)  # past this offset, an unseen class wins
        order = np.argsort(margins)
        wins, gains = (((side.argmax(1) == truth) * self.weights)[order] for side in sides)
        self._margins = margins[order]
        self.seen = wins.sum() - np.append(0, wins.cumsum())
        self.unseen = np.append(0, gains.cumsum())
        self.harmonic = harmonic_mean(self.seen, self.unseen)

    @property
    def zero_shot(self) -> float:
        """Accuracy on unseen items with unseen candidates alone."""
        return float(self.unseen[-1])

    @property
    def offset(self) -> float:
        """The middle of the offsets that give about the best harmonic mean."""
        good = np.flatnonzero(self.harmonic >= PLATEAU * self.harmonic.max())
        ends = np.clip([good[0] - 1, good[-1]], 0, len(self._margins) - 1)
        return float(self._margins[ends].mean())

    def offset_costing(self, share: float) -> float:
        """The largest offset that takes no more than that share of the seen accuracy."""
        affordable = np.flatnonzero(self.seen >= (1 - share) * self.seen[0])[-1]
        return float(np.append(self._margins, np.inf)[affordable])

    def place(self, offset: float) -> int:
        return int(np.searchsorted(self._margins, offset))

    def harmonic_at(self, offset: float) -> float:
        return float(self.harmonic[self.place(offset)])
