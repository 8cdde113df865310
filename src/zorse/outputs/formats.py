"""Rows as JSON Lines, CSV or Parquet."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from zorse.errors import ZorseError
from zorse.tables import Row

Columns = Mapping[str, Any]  # each name's Arrow type, or the set of Python types found in it
Writer = Callable[[BinaryIO, Columns, Iterable[list[Row]]], None]

_ROW_GROUP = 4096
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"\s*[+-](\d+([.,]\d+)*\.?|\.\d+)([eE][+-]?\d+)?%?\s*")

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


def _cell(value: Any) -> str | None:
    """What a spreadsheet would run as a formula gets a leading apostrophe."""
    text = as_text(value)
    return f"'{text}" if text and _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def comma_separated(file: BinaryIO, columns: Columns, batches: Iterable[list[Row]]) -> None:
    text = io.TextIOWrapper(file, "utf-8", newline="")
    writer = csv.writer(text)
    writer.writerow(map(_cell, columns))
    for rows in batches:
        writer.writerows([_cell(row.get(name)) for name in columns] for row in rows)
    text.detach()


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
