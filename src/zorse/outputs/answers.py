"""The columns that zorse adds to each input row."""

from collections.abc import Iterable
from typing import Any, TypedDict

import numpy as np

from zorse.decision import Decisions
from zorse.tables import Row

DIGITS = 6


class Ranked(TypedDict):
    label: str
    score: float


def columns(multi_label: bool, sets: bool, explained: bool) -> dict[str, set[Any]]:
    found: dict[str, set[Any]] = {
        "prediction": {list[str] if multi_label else str},
        "score": {float},
        "familiarity": {float},
        "status": {str},
        "top": {list[Ranked]},
        "error": {str},
    }
    return (
        found
        | ({"set": {list[str]}} if sets else {})
        | ({"explanation": {str}} if explained else {})
    )


def free_names(ours: Iterable[str], theirs: Iterable[str]) -> dict[str, str]:
    """zorse's column names, with `zorse_` before any that the input has already."""
    taken, names = set(theirs), {}
    for name in ours:
        names[name] = name
        while names[name] in taken:
            names[name] = f"zorse_{names[name]}"
    return names


def answers(decisions: Decisions, top: int, least: float | None) -> list[Row]:
    order = decisions.ranking(top)
    names, width = decisions.classes[order].ravel().tolist(), order.shape[1]
    scores = np.take_along_axis(decisions.probabilities, order, 1).round(DIGITS).ravel().tolist()
    ranked = [{"label": name, "score": score} for name, score in zip(names, scores, strict=True)]
    familiarity = decisions.familiarity.round(DIGITS).tolist()
    rows: list[Row] = [
        {
            "prediction": label,
            "score": scores[start],
            "familiarity": known,
            "status": status,
            "top": ranked[start : start + width],
            "error": None,
        }
        for start, label, known, status in zip(
            range(0, len(scores), width),
            decisions.labels,
            familiarity,
            decisions.statuses,
            strict=True,
        )
    ]
    for row in np.flatnonzero(decisions.empty).tolist():
        rows[row] |= {
            "score": None,
            "familiarity": None,
            "top": [],
            "error": decisions.errors.get(row),
        }
    if least is not None:
        for answer, names in zip(rows, decisions.sets(least), strict=True):
            answer["set"] = names
    return rows
