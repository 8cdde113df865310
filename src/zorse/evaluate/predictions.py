"""A file that `zorse text` or `zorse image` wrote, read back beside the truth."""

import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from zorse import tables
from zorse.classes.wording import lookup
from zorse.errors import ZorseError
from zorse.evaluate.outcomes import NONE, Outcomes, Taggings
from zorse.tables import formulas


@dataclass(frozen=True, slots=True)
class _Answer:
    truth: list[str]
    predicted: list[str]
    top: dict[str, float]
    score: float
    familiarity: float
    status: str
    item: str


def _ours(table: tables.Table, name: str) -> str:
    """zorse's own column: the input may have had one of the same name."""
    return table.find(*(f"{'zorse_' * count}{name}" for count in (3, 2, 1, 0))) or ""


def _listed(cell: Any) -> list[Any] | None:
    if isinstance(cell, str) and re.match(r'\[(\]$|"|\{)', cell):
        cell = json.loads(cell)
    return cell if isinstance(cell, list) else None


def _names(cell: Any, joined: bool) -> list[str]:
    if (listed := _listed(cell)) is not None:
        return list(map(str, listed))
    text = "" if cell is None else formulas.unescaped(str(cell))
    return [name.strip() for name in (text.split("|") if joined else [text]) if name.strip()]


def _answers(table: tables.Table, truth: str | None) -> tuple[list[_Answer], bool, str | None]:
    prediction, top, score, familiarity, status = (
        _ours(table, name) for name in ("prediction", "top", "score", "familiarity", "status")
    )
    prediction = prediction or table.column("prediction")
    paths = table.find(*tables.PATH_COLUMNS)
    column = table.column(truth) if truth else table.find("label", "truth")
    if not (column or paths):
        raise ZorseError(f"Name the true labels of {table.path} with --truth. {table.listing()}")
    several = any(_listed(row.get(prediction)) is not None for row in table.rows())
    shown = table.find("text") or paths
    ours = (column, prediction, top, score, familiarity, status, _ours(table, "error"))

    def number(row: tables.Row, name: str) -> float:
        return math.nan if row.get(name) in (None, "") else table.number(row, name, "a row")

    def answer(row: tables.Row) -> _Answer:
        if status and not row.get(status):
            raise ZorseError(f"{table.path} has a row with no status, such as a total. Remove it.")
        label = row.get(column) if column else PurePath(str(row.get(paths or ""))).parent.name
        own = [row.get(shown)] if shown else [v for k, v in row.items() if k not in ours]
        return _Answer(
            _names(label, several),
            _names(row.get(prediction), False),
            {each["label"]: float(each["score"]) for each in _listed(row.get(top)) or ()},
            number(row, score),
            number(row, familiarity),
            str(row.get(status) or ""),
            max((str(cell or "") for cell in own), key=len, default="")[:500],
        )

    try:
        return [answer(row) for row in table.rows()], several, paths if shown == paths else None
    except (json.JSONDecodeError, KeyError, TypeError) as error:
        raise ZorseError(f"{table.path} has a list that is not as zorse writes it.") from error


def _classes(answers: Sequence[_Answer]) -> list[str]:
    """If every list names all classes, other labels are strangers; if not, they were missed."""
    names = sorted({name for each in answers for name in (*each.top, *each.predicted)})
    if len(names) == min((len(each.top) for each in answers if each.top), default=0):
        return names
    find = lookup(names)
    return names + sorted({name for each in answers for name in each.truth if find(name) is None})


def _marks(rows: Sequence[Any], find: Callable[[str], int | None], count: int) -> np.ndarray:
    marks = np.zeros((len(rows), count), np.float32)
    for row, names in enumerate(rows):
        for name in names:
            if (column := find(name)) is not None:
                marks[row, column] = names[name] if isinstance(names, dict) else 1
    return marks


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
    every, several, paths = _answers(tables.read(path, encoding), truth)
    answers = [each for each in every if each.status != "error"]
    names = list(classes or _classes(answers))
    find, errors = lookup(names), len(every) - len(answers)
    answered = {find(name) for each in answers for name in (*each.top, *each.predicted)} - {None}
    if not answered & {find(name) for each in answers for name in each.truth}:
        raise ZorseError(f"No true label in {path} is one of the predicted classes. Check --truth.")
    if several:
        parts = ([getattr(a, part) for a in answers] for part in ("truth", "predicted", "top"))
        true, predicted, scores = (_marks(part, find, len(names)) for part in parts)
        return Taggings(names, true > 0, predicted > 0, scores), errors

    def columns(lists: Sequence[Any], width: int) -> np.ndarray:
        found = [
            [find(name) for name in own][:width] + [None] * (width - len(own)) for own in lists
        ]
        places = [[NONE if each is None else each for each in row] for row in found]
        return np.array(places, int).reshape(len(lists), width)

    ranked = columns([a.top for a in answers], max(len(a.top) for a in answers))
    predicted = columns([a.predicted for a in answers], 1)[:, 0]
    statuses = np.array([a.status for a in answers])
    if unseen is None:
        seen = np.isin(np.arange(len(names)), predicted[statuses == "seen"])
    elif strange := [name for name in unseen if find(name) is None]:
        raise ZorseError(f"The unseen class {strange[0]!r} is not one of the classes.")
    else:
        seen = ~np.isin(np.arange(len(names)), columns([unseen], len(unseen)))
    familiarity = np.array([a.familiarity for a in answers])
    outcomes = Outcomes(
        names,
        columns([a.truth for a in answers], 1)[:, 0],
        predicted,
        ranked,
        np.array([a.score for a in answers]),
        seen if seen.any() and not seen.all() else None,
        None if np.isnan(familiarity).all() else np.nan_to_num(familiarity),
        statuses == "unknown" if any(statuses) else None,
        "image" if paths else "text",
        [a.item for a in answers],
    )
    return outcomes, errors
