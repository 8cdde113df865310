"""A job's items, with the columns that go back out beside the answers."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from queue import Queue
from threading import Thread
from typing import Any, NamedTuple

from zorse import files
from zorse.errors import ZorseError
from zorse.fingerprints import checksum
from zorse.tables import Row, Table
from zorse.threads import chunks


class Entry(NamedTuple):
    row: Row
    item: Any  # a text or an image, or the ZorseError that reading it raised


class Group(NamedTuple):
    rows: list[Row]
    items: Any  # a list, or a whole `Encoded` batch


@dataclass(frozen=True)
class Source:
    kinds: dict[str, set[type]]  # each column's types
    shown: list[str]  # the columns that name an item to a person
    entries: Callable[[], Iterator[Entry]]
    count: int | None  # None for a stream, which can be read only once
    table: Table | None = None
    passed_over: int = 0
    roots: Sequence[Path] = ()  # the files and folders that are its items
    base: Path = Path()  # where the paths in its rows start
    models: Sequence[str] = ()  # that encoded its items, if it is a file of vectors
    blocks: Callable[[int], Iterator[Group]] | None = None  # quicker than entry by entry

    def origin(self) -> object:
        """What a run that carries on must find unchanged. Folders may gain and lose files."""
        if self.table:
            return [checksum(self.table.path), self.shown]
        if self.roots or self.count is None:
            return [str(root.absolute()) for root in self.roots]
        return [entry.row for entry in self.entries()]

    def columns(self) -> dict[str, Any]:
        """Each column's Arrow type where the input states one, or else its Python types."""
        schema = self.table and self.table.schema
        return {name: schema.field(name).type for name in self.kinds} if schema else self.kinds

    def groups(self, size: int) -> Iterator[Group]:
        """Up to `size` entries at a time. A stream's are not kept waiting for more."""
        if self.blocks:
            return self.blocks(size)
        split = _as_they_come if self.count is None else chunks
        return (Group(*map(list, zip(*each, strict=True))) for each in split(self.entries(), size))


def _as_they_come(entries: Iterator[Entry], size: int) -> Iterator[list[Entry]]:
    queue: Queue[Entry | Exception | None] = Queue(2 * size)

    def feed() -> None:
        try:
            for entry in entries:
                queue.put(entry)
            queue.put(None)
        except Exception as error:
            queue.put(error)

    Thread(target=feed, daemon=True).start()
    while True:
        arrived = [queue.get(), *(queue.get() for _ in range(min(size - 1, queue.qsize())))]
        if group := [entry for entry in arrived if isinstance(entry, Entry)]:
            yield group
        if isinstance(arrived[-1], Exception):
            raise arrived[-1]
        if arrived[-1] is None:
            return


def walk(roots: Sequence[Path], suffixes: frozenset[str]) -> Iterator[tuple[str, bool]]:
    """Every file in or under `roots`, in sorted order, and whether it is one to read."""
    met: set[str] = set()

    def inside(folder: str) -> Iterator[tuple[str, bool]]:
        if (real := os.path.realpath(folder)) in met:  # a link that leads back
            return
        met.add(real)
        try:
            names = sorted(os.listdir(folder))  # noqa: PTH208
        except OSError as error:
            raise ZorseError(f"Cannot list {folder}: {error.strerror}.") from error
        for name in names:
            path = os.path.join(folder, name)  # noqa: PTH118
            if name.startswith("."):
                yield path, False
            elif Path(path).is_dir():
                yield from inside(path)
            else:
                yield path, Path(name).suffix.lower() in suffixes

    for root in roots:
        if not os.path.lexists(root):
            raise ZorseError(f"There is no file or folder {root}.")
        yield from inside(str(root)) if root.is_dir() else [(str(root), True)]


def is_ours(path: str) -> bool:
    return path.endswith((files.JOURNAL, f"{files.JOURNAL}-journal", files.DRAFT))


def printable(path: str) -> str:
    """A name whose bytes are not UTF-8 cannot be written to a table as it is."""
    return path.encode(errors="backslashreplace").decode()


def from_files(
    roots: Sequence[Path], suffixes: frozenset[str], read: Callable[[str], Any]
) -> Source:
    found = [0, 0]
    for path, wanted in walk(roots, suffixes):
        found[wanted] += not is_ours(path)
    if roots and not found[True]:
        places, kinds = ", ".join(map(str, roots)), " ".join(sorted(suffixes))
        raise ZorseError(f"There is nothing to read in {places}. zorse looks for {kinds}.")

    def entries() -> Iterator[Entry]:
        for path, wanted in walk(roots, suffixes):
            if wanted:
                yield Entry({"path": printable(path)}, read(path))

    return Source(
        {"path": {str}}, ["path"], entries, found[True], passed_over=found[False], roots=roots
    )
