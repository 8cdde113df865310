"""Rows as JSON Lines, CSV or Parquet."""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from zorse.errors import ZorseError
from zorse.tables import Row, formulas

Columns = Mapping[str, Any]  # each name's Arrow type, or the set of Python types found in it
Writer = Callable[[BinaryIO, Columns, Iterable[list[Row]]], None]

_ROW_GROUP = 4096
_QUOTABLE = re.compile(r'[",\r\n]')

_json = msgspec.json.Encoder(enc_hook=lambda scalar: scalar.cast("string").as_py())  # Arrow's times


def json_lines(file: BinaryIO, columns: Columns, batches: Iterable[list[Row]]) -> None:
    for rows in batches:
        file.write(_json.encode_lines(rows))
        file.flush()


def as_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    text = _json.encode(value).decode()
    return text if isinstance(value, list | dict) else text.strip('"')


def _cell(value: Any) -> str:
    text = formulas.escaped(as_text(value) or "")
    return _quoted(text) if _QUOTABLE.search(text) else text


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _cells(values: list[Any]) -> list[str]:
    """A column's cells. The csv module, a cell at a time, is slower than classifying vectors."""
    kinds = set(map(type, values))
    if kinds == {float} or kinds == {list}:  # neither can start a formula
        lines = _json.encode_lines(values).decode().split("\n")[:-1]
        return lines if float in kinds else list(map(_quoted, lines))
    if kinds <= {str, type(None)}:
        once = {value: _cell(value) for value in set(values)}
        return [once[value] for value in values]
    return list(map(_cell, values))


def comma_separated(file: BinaryIO, columns: Columns, batches: Iterable[list[Row]]) -> None:
    for rows in chain([[{name: name for name in columns}]], filter(None, batches)):
        cells = (_cells([row.get(name) for row in rows]) for name in columns)
        file.write("\r\n".join([*map(",".join, zip(*cells, strict=True)), ""]).encode())


def arrow_table(columns: Columns, rows: list[Row]) -> Any:
    import pyarrow as pa

    from zorse.outputs.arrow_types import arrow_type

    arrays = {}
    for name, kinds in columns.items():
        values, stored = [row.get(name) for row in rows], arrow_type(kinds)
        if stored == pa.string() and kinds != {str}:
            values = list(map(as_text, values))
        try:
            arrays[name] = pa.array(values, stored)
        except (pa.ArrowException, OverflowError) as error:
            raise ZorseError(
                f"Parquet cannot hold the column {name!r} ({error}). Write .jsonl."
            ) from error
    return pa.table(arrays)


def parquet(
    file: BinaryIO,
    columns: Columns,
    batches: Iterable[list[Row]],
    metadata: dict[str, str] | None = None,
) -> None:
    import pyarrow.parquet as pq

    schema = arrow_table(columns, []).schema.with_metadata(metadata or {})
    with pq.ParquetWriter(file, schema, use_dictionary=not metadata) as writer:
        waiting: list[Row] = []
        for rows in batches:
            waiting += rows
            if len(waiting) >= _ROW_GROUP:
                writer.write_table(arrow_table(columns, waiting))
                waiting = []
        if waiting:
            writer.write_table(arrow_table(columns, waiting))


_WRITERS: dict[str, Writer] = {".csv": comma_separated, ".jsonl": json_lines, ".parquet": parquet}


def writer_for(path: Path) -> Writer:
    if path.suffix.lower() not in _WRITERS:
        raise ZorseError(f"Cannot write {path}: its name must end in {', '.join(_WRITERS)}.")
    return _WRITERS[path.suffix.lower()]
