"""Probabilities, thresholds and conformal sets, fitted to the user's labelled items."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from zorse.decision.evidence import Evidence, sigmoid, softmax
from zorse.errors import ZorseError

ALONE = -1.0  # log-odds: a class that stands alone applies to fewer items than not
STRANGE_MEMBERS, REFUSED_MEMBERS = 0.02, 0.1  # shares of true members
FEWEST_STRANGERS = 5


def _uncalibrated(found: Evidence, alone: bool) -> np.ndarray:
    return np.asarray(found.belonging + ALONE if alone else found.logits, float)


@dataclass(frozen=True)
class Calibration:
    """As built with no arguments, it changes nothing."""

    slope: float = 1.0
    offset: float = 0.0  # for classes that stand alone
    balance: float = 0.0  # the familiarity at which both errors weigh alike
    stranger: float | None = None  # the familiarity that 2% of members fall below
    truths: np.ndarray = field(default_factory=lambda: np.zeros(0))  # their probabilities, sorted

    def probabilities(self, found: Evidence, alone: bool) -> np.ndarray:
        logits = self.slope * _uncalibrated(found, alone)
        return sigmoid(logits + self.offset) if alone else softmax(logits)

    def least_probability(self, coverage: float) -> float:
        """Split conformal prediction: classes at or above this hold the truth that often."""
        if not 0 < coverage < 1:
            raise ZorseError(f"Coverage lies between 0 and 1, such as 0.9, not {coverage}.")
        if not len(self.truths):
            raise ZorseError("Sets need labelled items first: call calibrate, or use --calibrate.")
        rank = math.floor((len(self.truths) + 1) * (1 - coverage) + 1e-9)
        if rank < 1:
            raise ZorseError(
                f"A coverage of {coverage} needs {math.ceil(coverage / (1 - coverage) - 1e-9)} "
                f"labelled items or more, and the calibration had {len(self.truths)}."
            )
        return float(self.truths[rank - 1])

    @classmethod
    def fit(
        cls, found: Evidence, members: np.ndarray, alone: bool, stranger: float
    ) -> "Calibration":
        """`members` marks each item's classes. An item with none is a stranger."""
        from scipy.optimize import minimize

        known, logits = np.asarray(members.any(1)), _uncalibrated(found, alone)
        if not known.any():
            raise ZorseError("Calibration needs some items that belong to a class.")

        def loss(guess: np.ndarray) -> float:
            scaled = np.exp(guess[0]) * logits
            if alone:
                fit = np.logaddexp(0, np.where(members, -1, 1) * (scaled + guess[1])).sum()
            else:
                fit = np.logaddexp.reduce(scaled[known], 1).sum() - scaled[members].sum()
            return float(fit + 2 * guess[0] ** 2 + guess[1] ** 2 / 8)  # few items move it little

        best = minimize(loss, np.zeros(2)).x
        fitted = cls(
            float(np.exp(best[0])), float(best[1]), *_thresholds(found.familiarity, known, stranger)
        )
        truths = np.where(members, fitted.probabilities(found, alone), 1).min(1)[known]
        return replace(fitted, truths=np.sort(truths))


def _thresholds(familiarity: np.ndarray, known: np.ndarray, stranger: float) -> tuple[float, float]:
    members, strangers = np.sort(familiarity[known]), np.sort(familiarity[~known])

    def below(share: float, otherwise: float) -> float:
        """A level that a new member falls below with a chance of `share` at most."""
        rank = math.floor((len(members) + 1) * share)
        return float(members[rank - 1] if rank else min(otherwise, members[0])) - 1e-3

    if len(strangers) < FEWEST_STRANGERS:
        balance = below(REFUSED_MEMBERS, 0.0)
    else:
        levels = np.sort(familiarity)
        cuts = (levels[1:] + levels[:-1]) / 2
        gains = np.searchsorted(strangers, cuts) / len(strangers) - np.searchsorted(
            members, cuts
        ) / len(members)
        balance = float(cuts[gains.argmax()])
    return balance, min(balance, below(STRANGE_MEMBERS, stranger))
