"""Items after the costly step, and what every encoder offers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from zorse.encoders.model import Model
from zorse.errors import ZorseError


@dataclass(frozen=True, eq=False)
class Encoded:
    """Encoded items. Every call takes them in place of items; index them as an array."""

    vectors: np.ndarray  # unit rows; zeros for a blank text or an unreadable item
    encoder: str  # the models that made them
    texts: Sequence[str] | None = None  # entailment reads the words themselves
    passages: dict[int, np.ndarray] = field(default_factory=dict)  # vectors of long texts' parts
    errors: dict[int, str] = field(default_factory=dict)
    # What entailment has found for each text so far, so that deciding again need not ask again.
    verdicts: Sequence[dict[str, float]] | None = None

    def __len__(self) -> int:
        return len(self.vectors)

    def __iter__(self) -> Iterator["Encoded"]:
        return (self[row] for row in range(len(self)))

    def __getitem__(self, which: Any) -> "Encoded":
        if isinstance(which, int | np.integer):
            which = slice(row := range(len(self))[which], row + 1)
        plain = isinstance(which, slice)  # a part of a large batch must not cost its whole length
        rows = range(len(self))[which] if plain else np.arange(len(self))[which]
        return Encoded(
            self.vectors[which if plain else rows],
            self.encoder,
            None if self.texts is None else [self.texts[row] for row in rows],
            {new: self.passages[old] for new, old in enumerate(rows) if old in self.passages},
            {new: self.errors[old] for new, old in enumerate(rows) if old in self.errors},
            None if self.verdicts is None else [self.verdicts[row] for row in rows],
        )

    @staticmethod
    def join(parts: Sequence["Encoded"]) -> "Encoded":
        if len(parts) == 1:
            return parts[0]
        if len({part.encoder for part in parts}) > 1:
            raise ZorseError("These items were encoded by different models.")
        placed = list(zip(np.cumsum([0, *map(len, parts)]).tolist(), parts, strict=False))
        return Encoded(
            np.concatenate([part.vectors for part in parts]),
            parts[0].encoder,
            None if parts[0].texts is None else [t for part in parts for t in part.texts or ()],
            {start + row: v for start, part in placed for row, v in part.passages.items()},
            {start + row: e for start, part in placed for row, e in part.errors.items()},
            None if parts[0].texts is None else [v for part in parts for v in part.heard()],
        )

    def heard(self) -> Sequence[dict[str, float]]:
        return [{} for _ in range(len(self))] if self.verdicts is None else self.verdicts

    def empty(self) -> np.ndarray:
        """Which items are blank or could not be read."""
        if self.texts is None:
            return np.isin(np.arange(len(self)), list(self.errors))
        return np.array([not text.strip() for text in self.texts], bool)

    def made_by(self, encoder: str) -> "Encoded":
        """Itself, unless its vectors mean nothing to that encoder."""
        if self.encoder != encoder:
            raise ZorseError("These items were encoded by another model. Encode them again.")
        return self

    def checked(self, offset: int = 0) -> "Encoded":
        """Itself, unless an item could not be read."""
        for row, error in self.errors.items():
            raise ZorseError(f"Cannot read item {offset + row}: {error}")
        return self


class Encoder(Protocol):
    models: list[Model]
    identity: str
    width: int  # of its vectors
    chunk: int  # items at a time that keep the device busy

    def __hash__(self) -> int: ...

    def encode(self, items: Sequence[Any]) -> Encoded:
        """An item that cannot be read, or that is a reader's exception, is noted in `errors`."""
        ...

    def space(self, vectors: np.ndarray) -> np.ndarray:
        """Item vectors, moved to where they are compared with classes."""
        ...

    def phrases(self, groups: Sequence[Sequence[str]]) -> np.ndarray:
        """One unit vector in that space for each group of wordings."""
        ...


def identity_of(models: Sequence[Model]) -> str:
    return "+".join(model.revision for model in models)
