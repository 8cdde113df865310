"""Writing a source's vectors to a file that `inputs.vectors` reads."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from zorse.encoders.choosing import encoder_for, kind_of, models_named
from zorse.encoders.model import EXPORTS
from zorse.errors import ZorseError
from zorse.fingerprints import digest
from zorse.inputs import vectors
from zorse.inputs.source import Source
from zorse.jobs import journal
from zorse.jobs.flow import Flow
from zorse.outputs import formats
from zorse.tables import Row


def run(
    kind: str,
    source: Source,
    output: Path,
    *,
    overwrite: bool,
    model: Sequence[str] | None,
    device: str | None,
    exact: bool,
) -> int:
    """Returns how many items were unreadable."""
    models = models_named(model, kind)
    encoder = encoder_for(models, device, exact)
    if source.models or kind_of(models) != kind or not encoder.models:
        raise ZorseError(f"This needs {kind}s, and a model that gives them vectors.")

    def answer(batch: Any) -> list[Row]:
        encoded = encoder.encode(batch)
        return [
            {"vector": vector.tobytes(), "error": encoded.errors.get(row)}
            | ({"encoded_text": encoded.texts[row]} if encoded.texts else {})
            for row, vector in enumerate(encoded.vectors)
        ]

    ours = {"vector": pa.list_(pa.float32(), encoder.width), "error": {str}}
    ours |= {"encoded_text": {str}} if kind == "text" else {}
    marks = {
        "input": digest(source.origin()),
        "model": digest("vectors", encoder.identity, exact, EXPORTS),
    }
    with journal.for_output(output, kind, marks, overwrite, source.count is not None) as kept:
        flow = Flow(source, ours, kept)
        answered = (
            (group, [row | {"vector": np.frombuffer(row["vector"], np.float32)} for row in rows])
            for group, rows in flow.answered("Encoding", encoder.chunk, answer)
        )
        facts = {
            "format": vectors.FORMAT,
            "kind": kind,
            "models": [each.pinned for each in models],
            "encoder": encoder.identity,
            "columns": flow.names,
            "shown": source.shown,
            "base": str(source.base.absolute()),
        }
        with kept.writing(output) as file:
            metadata = {vectors.KEY: json.dumps(facts)}
            formats.parquet(file, flow.columns, flow.rows(answered), metadata)
    return flow.finish("encoded", output)
