"""Scores for texts: vectors shortlist, entailment judges, and a long text's passages are pooled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from zorse.decision import Evidence
from zorse.decision.calibration import ALONE
from zorse.encoders.encoded import Encoded
from zorse.encoders.legibility import Legibility
from zorse.encoders.passages import passages
from zorse.encoders.text import Judge, TextEncoder
from zorse.scoring.entailment import Hearing
from zorse.scoring.vectors import VectorScorer

# belonging = VERDICT x the verdict + CLOSENESS x the logit by name + BIAS
VERDICT, CLOSENESS, BIAS, CROWD = 0.33, 0.125, -0.17, 0.44
STRANGER = -3.6
ILLEGIBLE = 8.0  # log-odds of belonging that a text loses if it cannot be read
FAINTEST = 0.05  # the share of its logits that such a text keeps, so that it still has an order
FOCUS = 1.0  # how much more say a passage has for fitting some class


@dataclass(frozen=True)
class Passages:
    texts: list[str]
    vectors: np.ndarray
    owners: np.ndarray  # the item that each belongs to; a blank text has none
    heard: list[dict[str, float]]  # that item's verdicts

    @classmethod
    def of(cls, encoded: Encoded) -> "Passages":
        split = [passages(text) for text in encoded.texts or ()]
        vectors = [
            encoded.passages.get(row, encoded.vectors[row : row + len(parts)])
            for row, parts in enumerate(split)
        ]
        owners = np.repeat(np.arange(len(split)), [len(parts) for parts in split])
        heard = [own for own, parts in zip(encoded.heard(), split, strict=True) for _ in parts]
        texts = [part for parts in split for part in parts]
        return cls(texts, np.concatenate([encoded.vectors[:0], *vectors]), owners, heard)

    def pool(self, found: Evidence, count: int) -> Evidence:
        """Passages that fit no class have little say, so that filler cannot drown the evidence."""
        shape = (count, found.logits.shape[1])
        logits, belonging = np.zeros(shape), np.full(shape, -np.inf)
        familiarity = np.full(count, -np.inf)
        np.maximum.at(belonging, self.owners, found.belonging)
        np.maximum.at(familiarity, self.owners, found.familiarity)
        weights = np.exp(FOCUS * (found.familiarity - familiarity[self.owners]))
        weights /= np.bincount(self.owners, weights)[self.owners]
        np.add.at(logits, self.owners, weights[:, None] * found.logits)
        return Evidence(logits, belonging, familiarity)


@dataclass(frozen=True)
class TextScorer:
    encoder: TextEncoder
    vectors: VectorScorer | None  # None with an entailment model alone: the pipeline's method
    judges: Sequence[Judge]
    legibility: Legibility
    hypotheses: Sequence[str]
    exact: bool
    alone: bool  # each class stands on its own
    wary: bool  # strangers are expected

    @property
    def stranger(self) -> float:
        return self.vectors.stranger if self.vectors and not self.judges else STRANGER

    def __call__(self, encoded: Encoded) -> Evidence:
        parts = Passages.of(encoded)
        if not parts.texts:
            nothing = np.zeros((0, len(self.hypotheses)))
            return parts.pool(Evidence(nothing, nothing, nothing[:, 0]), len(encoded))
        found = self._fused(parts, self.vectors) if self.vectors else self._plain(parts.texts)
        legible = self.legibility(parts.texts)
        loss = ILLEGIBLE * (1 - legible)
        found = Evidence(
            found.logits * np.maximum(legible, FAINTEST)[:, None],
            found.belonging - loss[:, None],
            found.familiarity - loss,
        )
        return parts.pool(found, len(encoded))

    def judged(self, encoded: Encoded) -> np.ndarray:
        """What the judges add to each item's logits."""
        return np.asarray(self(encoded).logits - replace(self, judges=())(encoded).logits)

    def _fused(self, parts: Passages, vectors: VectorScorer) -> Evidence:
        points = self.encoder.space(parts.vectors)
        if not self.judges:
            return vectors.at(points)
        named = vectors.basis.logits(points)
        logits = vectors.logits(points, named)
        hearing = Hearing(self.judges, parts.texts, parts.heard, self.hypotheses)
        if self.exact:
            hearing.hear_all()
        elif self.alone:
            hearing.hear_shortlist(logits)
        else:
            hearing.hear_close_calls(logits)
        final = logits + hearing.shift()
        if self.wary:  # after the logits are settled, so that `unknown` never changes a score
            hearing.hear_doubts(logits)
        belonging = VERDICT * hearing.verdicts() + CLOSENESS * named + BIAS
        familiarity = belonging.max(1) - CROWD * np.log(len(self.hypotheses))
        return vectors.vouched(points, Evidence(final, belonging, familiarity))

    def _plain(self, texts: Sequence[str]) -> Evidence:
        pairs = [(text, hypothesis) for text in texts for hypothesis in self.hypotheses]
        both = self.judges[0].logits(pairs).reshape(len(texts), -1, 2)
        belonging = both[..., 0] - both[..., 1]
        familiarity = VERDICT * belonging.max(1) - CROWD * np.log(len(self.hypotheses))
        return Evidence(both[..., 0], belonging - ALONE, familiarity)
