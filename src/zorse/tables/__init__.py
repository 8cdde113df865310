"""The one reader of CSV, TSV, Excel, JSON, JSON Lines and Parquet."""

from pathlib import Path

from zorse.errors import ZorseError
from zorse.tables import grids, records
from zorse.tables.table import Row, Table, decoded, lines, names

__all__ = [
    "PATH_COLUMNS",
    "SUFFIXES",
    "Row",
    "Table",
    "decoded",
    "is_table",
    "lines",
    "names",
    "read",
]

PATH_COLUMNS = ("path", "image", "file", "filename", "photo")
_READERS = {
    ".csv": grids.delimited,
    ".tsv": grids.delimited,
    ".xlsx": grids.excel,
    ".xlsm": grids.excel,
    ".xls": grids.excel,
    ".ods": grids.excel,
    ".json": records.json_array,
    ".jsonl": records.json_lines,
    ".ndjson": records.json_lines,
    ".parquet": records.parquet,
}
SUFFIXES = tuple(_READERS)


def is_table(path: Path) -> bool:
    return path.suffix.lower() in _READERS


def read(path: Path, encoding: str | None = None) -> Table:
    """Check the whole file now, so that a fault near its end cannot stop a long run later."""
    if not path.exists():
        raise ZorseError(f"There is no file or folder {path}.")
    if not (is_table(path) and path.is_file()):
        raise ZorseError(f"{path} is not a table. Use one of {', '.join(SUFFIXES)}.")
    return _READERS[path.suffix.lower()](path, encoding)
