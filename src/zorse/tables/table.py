"""A table that can be read again and again, a row at a time."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from zorse.errors import ZorseError

Row = dict[str, Any]

_DECIMAL_COMMA = re.compile(r"^(?!-?[1-9]\d{0,2},\d{3}$)(-?\d+),(\d+)$")


@dataclass(frozen=True)
class Table:
    path: Path
    kinds: dict[str, set[type]]  # the types found in each column, in the file's order
    count: int
    rows: Callable[[], Iterator[Row]]
    schema: Any = None  # Arrow's, where the file has one

    @classmethod
    def survey(
        cls, path: Path, rows: Callable[[], Iterator[Row]], columns: Iterable[str] = ()
    ) -> "Table":
        kinds: dict[str, set[type]] = {name: set() for name in columns}
        count = 0
        for row in rows():
            count += 1
            for name, value in row.items():
                kinds.setdefault(name, set()).add(type(value))
        return cls(path, {name: found - {type(None)} for name, found in kinds.items()}, count, rows)

    @property
    def columns(self) -> list[str]:
        return list(self.kinds)

    def find(self, *names: str) -> str | None:
        """The column with the first of these names that there is, in any letter case."""
        for name in names:
            alike = [c for c in self.kinds if c.strip().casefold() == name.strip().casefold()]
            if alike:
                return name if name in alike else alike[0]
        return None

    def column(self, *names: str) -> str:
        if (found := self.find(*names)) is None:
            raise ZorseError(f"{self.path} has no column {names[0]!r}. {self.listing()}")
        return found

    def number(self, row: Row, column: str, whose: str) -> float:
        cell: Any = row.get(column)
        try:
            # A decimal comma is safe to read unless it could be a thousands separator.
            comma = isinstance(cell, str) and "," in cell
            number = float(_DECIMAL_COMMA.sub(r"\1.\2", cell) if comma else cell)
        except (TypeError, ValueError):
            number = math.nan
        if not math.isfinite(number):
            raise ZorseError(f"{self.path}: {column!r} of {whose} is {cell!r}, not a plain number.")
        return number

    def listing(self) -> str:
        return f"Its columns are: {', '.join(map(repr, self.columns))}."


def decoded(file: TextIO, name: object) -> Iterator[str]:
    try:
        if first := file.readline().removeprefix("\ufeff"):
            yield first
        yield from file
    except UnicodeError as error:
        raise ZorseError(
            f"{name} is not {file.encoding.upper()}. Name its encoding with --encoding, "
            "such as cp1252 or utf-16, or save it as UTF-8."
        ) from error


def lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """A text file's lines, with their endings."""
    try:
        with path.open(encoding=encoding or "utf-8", newline="") as file:
            yield from decoded(file, path)
    except LookupError as error:
        raise ZorseError(f"There is no encoding {encoding!r}.") from error
    except OSError as error:
        raise ZorseError(f"Cannot read {path}: {error.strerror}.") from error


def names(path: Path, encoding: str | None = None) -> list[str]:
    """A list with an entry on each line."""
    return [name for line in lines(path, encoding) if (name := line.strip())]
