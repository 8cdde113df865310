"""Items with their classes: a folder for each class, or a table with a label column."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from zorse import tables
from zorse.errors import ZorseError
from zorse.inputs import images, texts, vectors

_LABELS = ("label", "class", "category")


class Labelled(NamedTuple):
    items: list[Any]
    labels: list[str]  # "" where a table's cell is empty
    models: Sequence[str] = ()  # that encoded the items, if they came as vectors


def _label_column(table: tables.Table) -> str:
    if (found := table.find(*_LABELS)) is None:
        raise ZorseError(f"In {table.path}, call the column of classes 'label'. {table.listing()}")
    return found


def read(kind: str, path: Path, columns: Sequence[str], encoding: str | None) -> Labelled:
    reader = texts if kind == "text" else images
    if path.is_dir():
        entries = list(reader.from_path(path, [], encoding).entries())
        places = [Path(entry.row["path"]).relative_to(path).parts for entry in entries]
        if loose := [place[0] for place in places if len(place) == 1]:
            raise ZorseError(f"{path / loose[0]} is in no class's folder.")
        return Labelled([entry.item for entry in entries], [place[0] for place in places])

    table = tables.read(path, encoding)
    if not table.count:
        raise ZorseError(f"{path} has no rows.")
    if encoded := vectors.read(table, kind):
        entries = list(encoded.entries())
        named = table.find(*_LABELS) if table.find("path") else _label_column(table)
        labels = [
            texts.joined(row, [named]) if named else Path(row["path"]).parent.name
            for row, _ in entries
        ]
        return Labelled([entry.item for entry in entries], labels, encoded.models)
    label = _label_column(table)
    if not all(map(table.find, columns)):  # the job's columns need not be this file's
        columns = []
    if kind == "text" and not columns:
        columns = [texts.text_column(table, besides=label)]
    entries = list(reader.from_table(table, columns).entries())
    labels = [texts.joined(entry.row, [label]) for entry in entries]
    return Labelled([entry.item for entry in entries], labels)
