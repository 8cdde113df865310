"""General words: rivals that an item may fit better than any class, and terms to describe it."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from zorse.directions import unit
from zorse.encoders.encoded import Encoder

WORDS = Path(__file__).with_name("words")
TEMPLATES = {
    "things": ["{}", "itap of a {}."],
    "voids": ["{}"],
    "traits": ["a photo of something with {}."],
    "topics": ["{}", "This text is about {}.", "This example is {}."],
}


def words(kind: str) -> list[str]:
    return (WORDS / f"{kind}.txt").read_text(encoding="utf-8").splitlines()


def embedded(encoder: Encoder, kind: str, terms: Sequence[str]) -> np.ndarray:
    return encoder.phrases([[t.replace("{}", term) for t in TEMPLATES[kind]] for term in terms])


def shipped(encoder: Encoder, kind: str) -> Path:
    """Where the default image model's vectors are, which would take half a minute to compute."""
    return WORDS / f"{kind}-{encoder.identity[:8]}.npy"


def axes(encoder: Encoder) -> np.ndarray:
    """The principal axes of 2,000 names of things, for the default image model alone."""
    return np.asarray(np.load(shipped(encoder, "axes"), allow_pickle=False), np.float32)


@lru_cache(maxsize=8)
def vectors(encoder: Encoder, kind: str) -> np.ndarray:
    if (path := shipped(encoder, kind)).exists():
        return unit(np.load(path, allow_pickle=False).astype(np.float32))
    return embedded(encoder, kind, words(kind))
