"""`zorse embed`."""

import json
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

from zorse.classifier.encoders import encoder_for, kind_of, models_named
from zorse.cli import destinations, options
from zorse.cli.flow import Flow
from zorse.encoders.model import EXPORTS
from zorse.errors import ZorseError
from zorse.inputs import images, kinds, texts, vectors
from zorse.outputs import formats, journal
from zorse.runtime import cache, threads
from zorse.tables import Row


def embed(
    output: Annotated[Path, Option("-o", "--output", help="A .parquet file.")],
    items: Annotated[list[Path] | None, Argument(metavar="[FILES OR FOLDERS]...")] = None,
    input: options.Input = None,
    columns: options.Columns = None,
    kind: options.Kind = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    model_names: options.Models = None,
    device: options.Device = None,
    exact: options.Exact = False,
    cores: options.Threads = None,
) -> None:
    """Write items' vectors, from which any classes can then be tried without encoding again.

    zorse embed photos/ -o vectors.parquet

    zorse image vectors.parquet -l cat -l dog -o sorted.csv
    """
    import pyarrow as pa

    threads.limit(cores)
    paths = [*(items or []), *filter(None, [input])]
    if not paths or (input and items):
        raise ZorseError("Give the items either as arguments or with -i.")
    if output.suffix.lower() != ".parquet":
        raise ZorseError(f"Cannot write {output}: vectors go in a .parquet file.")
    destinations.check([output], paths, True)
    chosen = kind or kinds.kind_of(paths[0], encoding)
    if chosen == "image" and items and (len(items) > 1 or not images.is_listing(items[0])):
        source = images.from_paths(items)
    elif len(paths) > 1:
        raise ZorseError("Texts come from one table, list or folder.")
    else:
        source = (texts if chosen == "text" else images).from_path(
            paths[0], columns or [], encoding
        )
    models = models_named(model_names or None, chosen)
    encoder = encoder_for(models, device, exact)
    if source.models or kind_of(models) != chosen or not encoder.models:
        raise ZorseError(f"This needs {chosen}s, and a model that gives them vectors.")

    def answer(batch: Any) -> list[Row]:
        encoded = encoder.encode(batch)
        return [
            {"vector": vector.tobytes(), "error": encoded.errors.get(row)}
            | ({"encoded_text": encoded.texts[row]} if encoded.texts else {})
            for row, vector in enumerate(encoded.vectors)
        ]

    width = sum(model.facts["dimensions"] for model in encoder.models)
    ours = {"vector": pa.list_(pa.float32(), width), "error": {str}}
    ours |= {"encoded_text": {str}} if chosen == "text" else {}
    marks = {
        "input": cache.digest(source.origin()),
        "model": cache.digest("vectors", encoder.identity, exact, EXPORTS),
    }
    with journal.for_output(output, chosen, marks, overwrite, source.count is not None) as kept:
        flow = Flow(source, ours, kept)
        answered = (
            (group, [row | {"vector": np.frombuffer(row["vector"], np.float32)} for row in rows])
            for group, rows in flow.answered("Encoding", encoder.chunk, answer)
        )
        facts = {
            "format": vectors.FORMAT,
            "kind": chosen,
            "models": [model.pinned for model in models],
            "encoder": encoder.identity,
            "columns": flow.names,
            "shown": source.shown,
            "base": str(source.base.absolute()),
        }
        with kept.writing(output) as file:
            formats.parquet(
                file, flow.columns, flow.rows(answered), {vectors.KEY: json.dumps(facts)}
            )
    flow.finish("encoded", output)
