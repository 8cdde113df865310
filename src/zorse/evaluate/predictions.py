"""A file that `zorse text` or `zorse image` wrote, read back beside the truth."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path, PurePath
from typing import Any

import msgspec
import numpy as np

from zorse import tables
from zorse.classes.wording import lookup
from zorse.errors import ZorseError
from zorse.evaluate.outcomes import NONE, Outcomes, Taggings
from zorse.tables import formulas

Names = list[list[str]]  # each item's
Find = Callable[[str], int | None]


@dataclass(frozen=True)
class _Columns:
    """Of the items that were readable."""

    truth: Names
    predicted: Names
    top: list[dict[str, float]]
    score: np.ndarray
    familiarity: np.ndarray
    statuses: np.ndarray
    items: list[str]
    kind: str
    several: bool  # whether an item may have any number of labels


def _ours(table: tables.Table, name: str) -> str:
    """zorse's own column: the input may have had one of the same name."""
    return table.find(*(f"{'zorse_' * count}{name}" for count in (3, 2, 1, 0))) or ""


def _listed(cell: Any) -> list[Any] | None:
    if isinstance(cell, str) and (cell.startswith(('["', "[{")) or cell == "[]"):
        cell = msgspec.json.decode(cell)
    return cell if isinstance(cell, list) else None


def _names(cells: Sequence[Any], joined: bool) -> Names:
    def names(cell: Any) -> list[str]:
        if (listed := _listed(cell)) is not None:
            return list(map(str, listed))
        text = "" if cell is None else formulas.unescaped(str(cell))
        return [name.strip() for name in (text.split("|") if joined else [text]) if name.strip()]

    once = cache(names)
    return [(once if isinstance(cell, str) else names)(cell) for cell in cells]


def _columns(table: tables.Table, truth: str | None) -> _Columns:
    ours = {n: _ours(table, n) for n in ("top", "score", "familiarity", "status", "error")}
    ours["prediction"] = _ours(table, "prediction") or table.column("prediction")
    paths = table.find(*tables.PATH_COLUMNS)
    label = table.column(truth) if truth else table.find("label", "truth")
    if not (label or paths):
        raise ZorseError(f"Name the true labels of {table.path} with --truth. {table.listing()}")
    rows = [row for row in table.rows() if row.get(ours["status"]) != "error"]

    def cells(column: str | None) -> list[Any]:
        return [row.get(column or "") for row in rows]

    def numbers(column: str) -> np.ndarray:
        return np.array(
            [
                math.nan if row.get(column) in (None, "") else table.number(row, column, "a row")
                for row in rows
            ]
        )

    statuses, predicted = cells(ours["status"]), cells(ours["prediction"])
    if ours["status"] and not all(statuses):
        raise ZorseError(f"{table.path} has a row with no status, such as a total. Remove it.")
    several = any(_listed(cell) is not None for cell in predicted)
    labels = cells(label) if label else [PurePath(str(path)).parent.name for path in cells(paths)]
    named = table.find("text") or paths
    shown = [named] if named else [c for c in table.columns if c not in (label, *ours.values())]
    texts = ([str(cell or "")[:500] for cell in cells(column)] for column in shown or [""])
    return _Columns(
        _names(labels, several),
        _names(predicted, False),
        [{e["label"]: float(e["score"]) for e in _listed(c) or ()} for c in cells(ours["top"])],
        numbers(ours["score"]),
        numbers(ours["familiarity"]),
        np.array([status or "" for status in statuses], str),
        [max(own, key=len) for own in zip(*texts, strict=True)],
        "image" if paths and named == paths else "text",
        several,
    )


def _classes(found: _Columns, answered: set[str], true: set[str]) -> list[str]:
    """If every list names all classes, other labels are strangers; if not, they were missed."""
    names = sorted(answered)
    if len(names) == min(filter(None, map(len, found.top)), default=0):
        return names
    find = lookup(names)
    return names + sorted(name for name in true if find(name) is None)


def _places(lists: Sequence[Any], find: Find, width: int = 1) -> np.ndarray:
    """(items, width): the columns of each item's first names."""
    lengths = np.fromiter(map(len, lists), int, len(lists))
    places = np.full((len(lists), max(width, lengths.max())), NONE)
    flat = np.array(list(map(find, chain.from_iterable(lists))), float)  # None becomes NaN
    places[np.arange(places.shape[1]) < lengths[:, None]] = np.nan_to_num(flat, nan=NONE)
    return places[:, :width]


def _marks(rows: Sequence[Any], find: Find, count: int) -> np.ndarray:
    marks = np.zeros((len(rows), count), np.float32)
    for row, names in enumerate(rows):
        for name in names:
            if (column := find(name)) is not None:
                marks[row, column] = names[name] if isinstance(names, dict) else 1
    return marks


def _outcomes(found: _Columns, names: list[str], unseen: Sequence[str] | None) -> Outcomes:
    find, columns, statuses = lookup(names), np.arange(len(names)), found.statuses
    predicted = _places(found.predicted, find)[:, 0]
    if unseen is None:
        seen = np.isin(columns, predicted[statuses == "seen"])
    elif strange := [name for name in unseen if find(name) is None]:
        raise ZorseError(f"The unseen class {strange[0]!r} is not one of the classes.")
    else:
        seen = ~np.isin(columns, _places([unseen], find, len(unseen)))
    return Outcomes(
        names,
        _places(found.truth, find)[:, 0],
        predicted,
        _places(found.top, find, max(map(len, found.top))),
        found.score,
        seen if seen.any() and not seen.all() else None,
        None if np.isnan(found.familiarity).all() else np.nan_to_num(found.familiarity),
        statuses == "unknown" if any(statuses) else None,
        found.kind,
        found.items,
    )


def read(
    path: Path,
    truth: str | None = None,
    classes: Sequence[str] | None = None,
    unseen: Sequence[str] | None = None,
    encoding: str | None = None,
) -> tuple[Outcomes | Taggings, int]:
    """The outcomes, and how many unreadable items were left out.

    The truth is the column `truth`, `label` or "truth", or else each image's folder's name.
    """
    table = tables.read(path, encoding)
    try:
        found = _columns(table, truth)
    except ZorseError:
        raise
    except (ValueError, msgspec.DecodeError, KeyError, TypeError) as error:
        raise ZorseError(f"{path} has a list that is not as zorse writes it.") from error
    answered, true = set(chain(*found.top, *found.predicted)), set(chain(*found.truth))
    names = list(classes or _classes(found, answered, true))
    find, errors = lookup(names), table.count - len(found.truth)
    if not (set(map(find, answered)) - {None}) & set(map(find, true)):
        raise ZorseError(f"No true label in {path} is one of the predicted classes. Check --truth.")
    if not found.several:
        return _outcomes(found, names, unseen), errors
    parts = (found.truth, found.predicted, found.top)
    marked, predicted, scores = (_marks(part, find, len(names)) for part in parts)
    return Taggings(names, marked > 0, predicted > 0, scores), errors
