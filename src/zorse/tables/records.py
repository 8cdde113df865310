"""Tables whose rows name their own fields: JSON, JSON Lines and Parquet."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from zorse.errors import ZorseError
from zorse.tables.table import Row, Table, lines

_PARQUET_ROWS = 1024


def _decode(text: str, where: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ZorseError(f"{where}: {error}.") from error


def _row(value: Any, where: str) -> Row:
    if isinstance(value, dict):
        return value
    if isinstance(value, str):
        return {"text": value}
    raise ZorseError(f"{where} is neither an object nor a string.")


def json_rows(source: Iterable[str], name: object) -> Iterator[Row]:
    for number, line in enumerate(source, 1):
        if line.strip():
            where = f"{name}, line {number}"
            yield _row(_decode(line, where), where)


def json_lines(path: Path, encoding: str | None) -> Table:
    return Table.survey(path, lambda: json_rows(lines(path, encoding), path))


def json_array(path: Path, encoding: str | None) -> Table:
    values = _decode("".join(lines(path, encoding)), str(path))
    if isinstance(values, dict) and len(values) == 1:  # {"tickets": [...]}
        (values,) = values.values()
    if not isinstance(values, list):
        raise ZorseError(f"{path} must hold a list of objects or of strings.")
    rows = [_row(value, f"{path}, item {number}") for number, value in enumerate(values, 1)]
    return Table.survey(path, lambda: iter(rows))


def arrow_batches(path: Path, size: int) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            yield from file.iter_batches(size, use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise ZorseError(f"{path} is not a readable Parquet file: {error}") from error


def arrow_rows(batch: Any) -> list[Row]:
    import pyarrow as pa

    # Python's own times stop at microseconds, so times stay Arrow's values.
    columns = [list(c) if pa.types.is_temporal(c.type) else c.to_pylist() for c in batch.columns]
    names = batch.schema.names
    return [dict(zip(names, values, strict=True)) for values in zip(*columns, strict=True)]


def parquet(path: Path, encoding: str | None) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        schema, count = pq.read_schema(path), pq.read_metadata(path).num_rows
    except (pa.ArrowException, OSError) as error:
        raise ZorseError(f"{path} is not a readable Parquet file: {error}") from error

    def kind(field: Any) -> type:
        stored = (
            getattr(field.type, "value_type", None)
            if pa.types.is_dictionary(field.type)
            else field.type
        )
        return str if stored in (pa.string(), pa.large_string(), pa.string_view()) else object

    def rows() -> Iterator[Row]:
        for batch in arrow_batches(path, _PARQUET_ROWS):
            yield from arrow_rows(batch)

    return Table(path, {field.name: {kind(field)} for field in schema}, count, rows, schema)
