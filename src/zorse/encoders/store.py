"""Unit vectors kept on disk, a small file each, so that an interrupted run keeps its work."""

import contextlib
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from zorse import progress
from zorse.fingerprints import digest
from zorse.runtime import cache
from zorse.threads import chunks

_STEP = 64  # vectors between saves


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
        draft.replace(path)


class Shelf:
    """Where vectors are kept."""

    def __init__(self, kind: str, task: str) -> None:
        self._kind, self._task = kind, task
        self._recent: dict[Path, np.ndarray] = {}
        self._most_recent = 0

    def stop_writing(self, most_recent: int) -> None:
        """Keep so many new vectors in memory and none on disk, which a server would fill."""
        self._most_recent = most_recent

    def _find(self, path: Path) -> np.ndarray | None:
        vector = self._recent.get(path)
        return _read(path) if vector is None else vector

    def _keep(self, path: Path, vector: np.ndarray) -> None:
        if not self._most_recent:
            _write(path, vector)
            return
        if len(self._recent) >= self._most_recent:
            self._recent = {}
        self._recent[path] = vector

    def vectors(
        self, encoder: str, embed: Callable[[Sequence[str]], np.ndarray], keys: Sequence[str]
    ) -> np.ndarray:
        """A vector for each key. Only the keys that `encoder` never met go to `embed`."""
        folder = cache.root() / self._kind / encoder
        paths = {key: folder / f"{digest(key)}.npy" for key in keys}
        found = {key: v for key, path in paths.items() if (v := self._find(path)) is not None}
        new = [key for key in paths if key not in found]
        steps = chunks(new, _STEP)
        for step in progress.counted(self._task, steps, len(new), not self._most_recent):
            for key, vector in zip(step, embed(step), strict=True):
                found[key] = vector
                self._keep(paths[key], vector)
        return np.stack([found[key] for key in keys])


PHRASES = Shelf("phrases", "Preparing the classes")
FEATURES = Shelf("features", "Computing features")  # of training items; no other item is kept
