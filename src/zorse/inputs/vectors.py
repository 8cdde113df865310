"""Parquet files that `zorse embed` wrote. docs/formats.md has their layout."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from zorse import tables
from zorse.encoders.encoded import Encoded
from zorse.encoders.passages import passages
from zorse.errors import ZorseError
from zorse.inputs.source import Entry, Group, Source
from zorse.tables.records import arrow_batches, arrow_rows

KEY, FORMAT = "zorse.vectors", 1


def facts(table: tables.Table) -> dict[str, Any]:
    """Empty for any other table."""
    metadata = (table.schema and table.schema.metadata) or {}
    found: dict[str, Any] = json.loads(metadata.get(KEY.encode(), "{}"))
    if found.get("format", 0) > FORMAT:
        raise ZorseError(f"{table.path} was written by a newer zorse. Upgrade zorse.")
    return found


def read(table: tables.Table, kind: str) -> Source | None:
    """None for any other table."""
    if not (known := facts(table)):
        return None
    path = table.path
    if known["kind"] != kind:
        raise ZorseError(f"{path} holds vectors of {known['kind']}s, not of {kind}s.")
    vector, error, text = (
        known["columns"].get(name) for name in ("vector", "error", "encoded_text")
    )
    ours = [table.column(name) for name in (vector, error, text) if name]
    kinds = {name: types for name, types in table.kinds.items() if name not in ours}

    def group(batch: Any) -> Group:
        vectors = np.asarray(batch[vector].flatten(), np.float32).reshape(len(batch), -1)
        if not np.isfinite(vectors.sum()):
            raise ZorseError(f"{path} has a vector that holds NaN or infinity.")
        errors = {row: why for row, why in enumerate(batch[error].to_pylist()) if why}
        texts = batch[text].to_pylist() if text else None
        encoded = Encoded(vectors, known["encoder"], texts, errors=errors)
        return Group(arrow_rows(batch.select(list(kinds))), encoded)

    def blocks(size: int) -> Iterator[Group]:
        return map(group, arrow_batches(path, size))

    def entries() -> Iterator[Entry]:
        for rows, encoded in blocks(256):
            for row, item in zip(rows, encoded, strict=True):
                # A long text is scored by its passages, whose vectors the file does not hold.
                long = item.texts and len(passages(item.texts[0])) > 1
                yield Entry(row, item.texts[0] if long else item)

    return Source(
        kinds,
        known["shown"],
        entries,
        table.count,
        table,
        base=Path(known["base"]),
        models=known["models"],
        blocks=None if text else blocks,
    )
