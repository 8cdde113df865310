"""Whatever holds a user's items or labels, as plain sequences."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from PIL import Image

from zorse.classes.wording import lookup
from zorse.encoders.pictures import Crop
from zorse.errors import ZorseError


def each(items: Any) -> Iterable[Any]:
    """A lone item counts as a list of one, and a table of one column as that column."""
    if isinstance(items, str | bytes | os.PathLike | Image.Image | Crop):
        return [items]
    shape = tuple(getattr(items, "shape", ()))
    if hasattr(items, "columns") or (len(shape) == 2 and np.asarray(items).dtype.kind in "OUT"):
        if shape[1:] != (1,):
            raise ZorseError("Pass one column of items, not a whole table.")
        return list(np.asarray(items)[:, 0])
    if len(shape) == 2 or (len(shape) == 3 and min(shape[0], shape[2]) in (1, 3, 4)):
        return [items]  # one image's pixels
    if not isinstance(items, Iterable):
        raise ZorseError(
            f"Items come in a list, an array or a column, not in a {type(items).__name__}."
        )
    return items


def _names(label: Any) -> list[str]:
    if isinstance(label, Iterable) and not isinstance(label, str):
        return [str(name) for name in label]
    missing = label is None or (not isinstance(label, str) and str(label) in ("nan", "<NA>"))
    return [] if missing or label == "" else [str(label)]


def membership(labels: Any, classes: Sequence[str], count: int, multi_label: bool) -> np.ndarray:
    """(items, classes), true where a label names the class. An empty label names none."""
    listed = [labels] if isinstance(labels, str) else list(() if labels is None else labels)
    if len(listed) != count:
        raise ZorseError(f"There are {count} items and {len(listed)} labels.")
    find = lookup(classes)
    members = np.zeros((count, len(classes)), bool)
    for row, label in enumerate(listed):
        joined = multi_label and isinstance(label, str) and label and find(label) is None
        for name in label.split("|") if joined else _names(label):
            column = find(name)
            if column is None:
                raise ZorseError(f"The label {name!r} is not one of the classes.")
            members[row, column] = True
    if not multi_label and (members.sum(1) > 1).any():
        raise ZorseError("An item has several labels, which needs multi_label.")
    return members
