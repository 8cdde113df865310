"""What the runtime is given, what it gives back, and how rows become batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

if TYPE_CHECKING:
    from torch import nn

Row = tuple[np.ndarray, ...]  # one item's inputs, all of one length along their first axis


@dataclass(frozen=True)
class Padding:
    fillers: tuple[int, ...]  # one for each input
    longest: int  # the most that the network can read


@dataclass(frozen=True)
class Blueprint:
    """How to make a network. Nothing is built while its export is in the cache."""

    title: str
    key: str  # changes whenever the weights or the computation do
    build: Callable[[bool], "nn.Module"]  # for a CPU, or else for a GPU
    samples: Callable[[], Sequence[Row]]  # lifelike inputs, to trace and check it on
    exact: bool  # float32 alone
    padding: Padding | None = None  # where lengths vary
    ranges: Path | None = None  # of its linear layers' inputs, for 8-bit arithmetic


class Network(Protocol):
    def run(self, rows: Iterable[Row], count: int) -> Iterator[np.ndarray]:
        """The outputs of up to `count` rows, in order. Rows are drawn as others are computed."""
        ...


def batches(rows: Iterable[Row], budget: float, most: int) -> Iterator[list[Row]]:
    """Runs of up to `most` rows whose padded lengths add up to `budget` at most, or lone rows."""
    batch: list[Row] = []
    longest = 0
    for row in rows:
        if batch and (len(batch) == most or max(longest, len(row[0])) * (len(batch) + 1) > budget):
            yield batch
            batch, longest = [], 0
        batch.append(row)
        longest = max(longest, len(row[0]))
    if batch:
        yield batch


def stack(batch: Sequence[Row], padding: Padding | None, least: int = 0) -> list[np.ndarray]:
    """Rows that vary are padded to the longest, or to a length of `least`."""
    columns = list(zip(*batch, strict=True))
    if padding is None:
        return [np.stack(column) for column in columns]
    lengths = np.array([len(row[0]) for row in batch])
    real = np.arange(max(least, lengths.max())) < lengths[:, None]
    arrays = [np.full(real.shape, filler, np.int64) for filler in padding.fillers]
    for array, column in zip(arrays, columns, strict=True):
        array[real] = np.concatenate(column)
    return arrays
