"""An explanation, and what those of texts and images share."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from zorse.decision import Decisions, Prediction
from zorse.encoders.encoded import Encoded, Encoder
from zorse.errors import ZorseError
from zorse.scoring import vocabulary as general

Decide = Callable[[Encoded], Decisions]
MOST_CLUES = 3


class Clue(NamedTuple):
    """A passage and the log-odds lost without it, or words and their cosine with an image."""

    text: str
    weight: float


@dataclass(frozen=True)
class Explanation:
    """`str()` of it is its sentence."""

    prediction: Prediction
    sentence: str
    evidence: list[Clue]
    why_not: str | None = None  # about the runner-up
    picture: Image.Image | None = field(default=None, repr=False)
    measure_heat: Callable[[], np.ndarray] | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return " ".join(filter(None, [self.sentence, self.why_not]))

    @cached_property
    def heat(self) -> np.ndarray:
        """For each cell of a grid over the image, the logit lost when it is hidden."""
        if self.measure_heat is None:
            raise ZorseError("Only an image's explanation has a heat map.")
        return self.measure_heat()

    def heat_map(self) -> Image.Image:
        """The image, bright where it spoke for the class and dim elsewhere."""
        # Where the whole image speaks for its class, hiding any one part may even help.
        heat = np.maximum(self.heat - min(0, float(np.median(self.heat))), 0)
        assert self.picture is not None
        levels = Image.fromarray(np.asarray(255 * heat / max(heat.max(), 1e-6), np.uint8))
        mask = levels.resize(self.picture.size, Image.Resampling.BICUBIC)
        dim = self.picture.convert("L").point(lambda level: level // 3).convert("RGB")
        return Image.composite(self.picture, dim, mask)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the heat map as a picture."""
        self.heat_map().save(path)


def lone(item: Any, encoder: Encoder) -> Encoded:
    encoded = item if isinstance(item, Encoded) else encoder.encode([item])
    if len(encoded) != 1:
        raise ZorseError("explain takes one item.")
    return encoded.made_by(encoder.identity).checked()


def listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def nearest(prediction: Prediction) -> str:
    names = list(prediction.scores)[:2]
    return f"The nearest {'classes are' if len(names) > 1 else 'class is'} {listed(names)}."


def terms(encoder: Encoder, kind: str, own: Sequence[str] | None) -> tuple[list[str], np.ndarray]:
    """The words to describe an item in, and their vectors."""
    if own is None:
        return general.words(kind), general.vectors(encoder, kind)
    words = [own] if isinstance(own, str) else list(own)
    if not words:
        raise ZorseError("The vocabulary is empty.")
    return words, general.embedded(encoder, kind, words)


def strongest(words: Sequence[str], weights: np.ndarray, count: int = MOST_CLUES) -> list[Clue]:
    return [Clue(words[i], float(weights[i])) for i in np.argsort(-weights, kind="stable")[:count]]
