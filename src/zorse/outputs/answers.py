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
    scores = np.take_along_axis(decisions.probabilities, order, 1).round(DIGITS).tolist()
    familiarity = decisions.familiarity.round(DIGITS).tolist()
    rows = []
    for row, (names, own) in enumerate(zip(decisions.classes[order].tolist(), scores, strict=True)):
        scored = not decisions.empty[row]
        rows.append(
            {
                "prediction": decisions.labels[row],
                "score": own[0] if scored else None,
                "familiarity": familiarity[row] if scored else None,
                "status": decisions.statuses[row],
                "top": [{"label": n, "score": s} for n, s in zip(names, own, strict=True)]
                if scored
                else [],
                "error": decisions.errors.get(row),
            }
        )
    if least is not None:
        for answer, names in zip(rows, decisions.sets(least), strict=True):
            answer["set"] = names
    return rows
