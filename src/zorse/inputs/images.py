"""Images from files, folders and tables of paths."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from zorse import tables
from zorse.encoders.pictures import SUFFIXES, Crop
from zorse.errors import ZorseError
from zorse.inputs import vectors
from zorse.inputs.source import Entry, Source, from_files

_CORNERS = [("left", "top", "right", "bottom"), ("xmin", "ymin", "xmax", "ymax")]


def is_listing(path: Path) -> bool:
    return path.is_file() and (tables.is_table(path) or path.suffix.lower() == ".txt")


def from_paths(paths: Sequence[Path]) -> Source:
    parquet = len(paths) == 1 and paths[0].suffix.lower() == ".parquet" and paths[0].is_file()
    if parquet and (encoded := vectors.read(tables.read(paths[0]), "image")):
        return encoded
    for path in paths:
        if is_listing(path):
            raise ZorseError(f"{path} is a list. To classify the images in it, use -i {path}")
    return from_files(paths, SUFFIXES, str)


def from_path(path: Path, columns: Sequence[str], encoding: str | None) -> Source:
    if path.is_dir():
        return from_paths([path])
    if path.suffix.lower() == ".txt":
        rows = [{"path": name} for name in tables.names(path, encoding)]
        return from_table(tables.Table.survey(path, lambda: iter(rows), ["path"]), [])
    return from_table(tables.read(path, encoding), columns)


def from_table(table: tables.Table, columns: Sequence[str]) -> Source:
    if encoded := vectors.read(table, "image"):
        return encoded
    if len(columns) > 1:
        raise ZorseError("Only one column can hold the images' paths.")
    column = table.column(*(columns or tables.PATH_COLUMNS))
    boxes = ([table.find(name) for name in names] for names in _CORNERS)
    corners = next(([name for name in box if name] for box in boxes if all(box)), [])

    def image(row: tables.Row, path: Path, number: int) -> Any:
        if all(row.get(corner) in (None, "") for corner in corners):
            return path
        try:
            left, top, right, bottom = (table.number(row, c, f"row {number}") for c in corners)
        except ZorseError as error:
            return error
        return Crop(path, (left, top, right, bottom))

    def entries() -> Iterator[Entry]:
        for number, row in enumerate(table.rows(), 1):
            cell = str(row.get(column) or "").strip()
            path = table.path.parent / cell
            item = image(row, path, number) if cell else ZorseError("the row has no path")
            yield Entry(row, item)

    return Source(table.kinds, [column], entries, table.count, table, base=table.path.parent)
