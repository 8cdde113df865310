"""The Parquet type of a column."""

import datetime
from typing import Any

import pyarrow as pa

from zorse.outputs.answers import Ranked

_TYPES = [
    ({str}, pa.string()),
    ({bool}, pa.bool_()),
    ({int}, pa.int64()),
    ({int, float}, pa.float64()),
    ({datetime.date}, pa.date32()),
    ({datetime.datetime}, pa.timestamp("us")),
    ({list[str]}, pa.list_(pa.string())),
    ({list[Ranked]}, pa.list_(pa.struct({"label": pa.string(), "score": pa.float64()}))),
]


def arrow_type(kinds: Any) -> Any:
    """A Parquet input keeps its types. A column of mixed or nested values becomes text."""
    if isinstance(kinds, pa.DataType):
        return kinds
    return next((stored for allowed, stored in _TYPES if kinds <= allowed), pa.string())
