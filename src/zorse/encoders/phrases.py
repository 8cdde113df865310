"""Vectors of class wordings, kept on disk. Items never pass through here."""

import contextlib
import os
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from zorse import progress
from zorse.runtime import cache

_STEP = 64  # phrases between saves, so that an interrupted run keeps its work


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1. A row of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12))


def _read(path: Path) -> np.ndarray | None:
    try:
        vector: np.ndarray = np.load(path, allow_pickle=False)
    except (OSError, ValueError, EOFError):
        return None
    return vector if abs(np.linalg.norm(vector) - 1) < 1e-4 else None  # damage changes the length


def _write(path: Path, vector: np.ndarray) -> None:
    with contextlib.suppress(OSError):  # a read-only cache only costs time
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{uuid.uuid4().hex}.npy")
        np.save(draft, vector)
        os.replace(draft, path)  # noqa: PTH105


def remembered(
    encoder: str, embed: Callable[[Sequence[str]], np.ndarray], phrases: Sequence[str]
) -> np.ndarray:
    """Unit vectors of `phrases`. Only those that `encoder` never met go to `embed`."""
    folder = cache.root() / "phrases" / encoder
    paths = {phrase: folder / f"{cache.digest(phrase)}.npy" for phrase in phrases}
    vectors = {phrase: v for phrase, path in paths.items() if (v := _read(path)) is not None}
    new = [phrase for phrase in paths if phrase not in vectors]
    steps = (new[start : start + _STEP] for start in range(0, len(new), _STEP))
    for step in progress.counted("Preparing the classes", steps, len(new)):
        for phrase, vector in zip(step, unit(embed(step)), strict=True):
            vectors[phrase] = vector
            _write(paths[phrase], vector)
    return np.stack([vectors[phrase] for phrase in phrases])


def averaged(
    embed: Callable[[Sequence[str]], np.ndarray], groups: Sequence[Sequence[str]]
) -> np.ndarray:
    """The mean direction of each group of phrases."""
    vectors = embed([phrase for group in groups for phrase in group])
    return unit(np.add.reduceat(vectors, np.cumsum([0, *map(len, groups[:-1])])))
