"""Entailment models as judges of the candidates that vectors cannot tell apart.

A verdict is the log-odds that the text entails a class's hypothesis. It moves that class's logit,
and the next candidate is chosen on the logits so far, until one class leads plainly. Each choice
depends on the item alone. docs/accuracy.md says how the weights were chosen.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zorse.decision import softmax
from zorse.encoders.text import Judge

HYPOTHESIS = "This example is {}."
PLAIN_LEAD = 0.8  # a probability at which judging stops
KEPT = 0.35  # of an earlier judge's say, once a later one has spoken
REFUTED = -6.0  # the verdict assumed for a class that is too far off to be judged
PLAIN_VERDICT = 2.0
SCREENED_ALONE, JUDGED_ALONE = 24, 8  # candidates an item, when each class stands alone
LOGIT_IN_VERDICTS = 0.4


@dataclass(frozen=True)
class Bench:
    weight: float  # logits for a unit of verdict
    neutral: float  # the verdict that moves nothing
    close: float  # the share of the leader's probability that makes a class worth judging
    most: int  # candidates an item


SCREENING = Bench(0.17, -1.2, 0.15, 5)
FINAL = Bench(0.25, -1.5, 0.25, 3)


class Hearing:
    """The verdicts on one batch of passages; NaN where a judge has not spoken."""

    def __init__(
        self,
        judges: Sequence[Judge],
        passages: Sequence[str],
        heard: Sequence[dict[str, float]],
        hypotheses: Sequence[str],
    ) -> None:
        self._heard = heard
        self._judges, self._passages, self._hypotheses = judges, passages, hypotheses
        self._benches = [*[SCREENING] * (len(judges) - 1), FINAL]
        self._verdicts = np.full((len(judges), len(passages), len(hypotheses)), np.nan, np.float32)

    def _ask(self, judge: int, wanted: np.ndarray) -> bool:
        rows, columns = np.nonzero(wanted & np.isnan(self._verdicts[judge]))
        who, slots, new = self._judges[judge].network.blueprint.key[:8], [], []
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
            verdicts, pair = self._heard[row], (self._passages[row], self._hypotheses[column])
            slots.append((verdicts, key := f"{who} {zlib.crc32(pair[0].encode())} {pair[1]}"))
            if key not in verdicts:
                new.append((verdicts, key, pair))
        found = self._judges[judge].log_odds([pair for *_, pair in new]).tolist() if new else []
        for (verdicts, key, _), verdict in zip(new, found, strict=True):
            verdicts[key] = verdict
        self._verdicts[judge, rows, columns] = [verdicts[key] for verdicts, key in slots]
        return bool(len(rows))

    def shift(self) -> np.ndarray:
        """What the verdicts add to the logits."""
        total: np.ndarray = np.zeros_like(self._verdicts[0])
        for bench, own in zip(self._benches, self._verdicts, strict=True):
            total = np.where(
                np.isnan(own), total, KEPT * total + bench.weight * (own - bench.neutral)
            )
        return total

    def verdicts(self) -> np.ndarray:
        """The judges' joint verdict on each class."""
        joint: np.ndarray = self._verdicts[0]
        for own in self._verdicts[1:]:
            both = KEPT * np.where(np.isnan(joint), own, joint) + (1 - KEPT) * own
            joint = np.where(np.isnan(own), joint, both)
        return np.where(np.isnan(joint), REFUTED, joint)

    def hear_all(self) -> None:
        for judge in range(len(self._judges)):
            self._ask(judge, np.array(True))

    def hear_close_calls(self, logits: np.ndarray) -> None:
        for judge, bench in enumerate(self._benches):
            # With few classes the last candidates are settled by elimination.
            spared = 2 if bench is FINAL and judge else 0
            for turn in range(min(bench.most, max(1, logits.shape[1] - spared))):
                chances = softmax(logits + self.shift())
                waiting = np.where(np.isnan(self._verdicts[judge]), chances, 0)
                lead = chances.max(1)
                open_ = (lead < PLAIN_LEAD) & (waiting.max(1) > bench.close * lead)
                open_ |= judge == turn == 0  # familiarity needs one verdict at least
                if not self._ask(judge, _best(waiting, 1) & open_[:, None]):
                    break

    def hear_shortlist(self, logits: np.ndarray) -> None:
        """For classes that stand alone: one class's verdict says nothing of another's."""
        self._ask(0, _best(logits, SCREENED_ALONE))
        count = int(np.clip(logits.shape[1] // 4, 1, JUDGED_ALONE))
        for judge in range(1, len(self._judges)):
            self._ask(judge, _best(self.verdicts() + LOGIT_IN_VERDICTS * logits, count))

    def hear_doubts(self, logits: np.ndarray) -> None:
        """Before an item is turned away, its best candidates get every judge."""
        for judge, bench in enumerate(self._benches):
            for count in range(1, bench.most):
                doubted = self.verdicts().max(1) < PLAIN_VERDICT if count > 1 else np.array([True])
                self._ask(judge, _best(logits + self.shift(), count) & doubted[:, None])


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    chosen = np.zeros(scores.shape, bool)
    np.put_along_axis(chosen, np.argsort(-scores, axis=1, kind="stable")[:, :count], True, 1)
    return chosen
