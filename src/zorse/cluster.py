"""The same classifier over Ray Data, with one model for each worker."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import pyarrow as pa

from zorse import progress, tables, threads
from zorse.classifier import saving
from zorse.classifier.base import Classifier
from zorse.encoders.encoded import Encoded
from zorse.encoders.pictures import Crop
from zorse.errors import ZorseError, extra
from zorse.inputs.source import Source, printable
from zorse.jobs.answering import Answerer, Asked
from zorse.jobs.journal import Journal
from zorse.outputs import answers, formats
from zorse.threads import chunks

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"  # for a cluster that this process starts
with extra("ray"):
    import ray
    import ray.data

BLOCK = {"image": 32, "text": 128}  # items that a worker gets at a time, on one core
GPU_BLOCK = 2048
WINDOW = 200_000  # items that a command hands to Ray at once, so that its memory stays flat
_ITEMS = pa.schema({"key": pa.string(), "item": pa.string(), "box": pa.list_(pa.float64())})


class _Worker:
    def __init__(self, saved: bytes, asked: Asked, column: str, device: str, cores: int) -> None:
        threads.limit(cores)
        classifier = saving.from_bytes(saved, "The classifier", device).prepare()
        self._answerer, self._column = Answerer(classifier, asked), column

    def __call__(self, batch: Any) -> Any:
        items = batch[self._column].to_pylist()
        if self._answerer.classifier.kind == "image" and "box" in batch.column_names:
            boxes = batch["box"].to_pylist()
            items = [Crop(i, tuple(b)) if b else i for i, b in zip(items, boxes, strict=True)]
        ours = formats.arrow_table(self._answerer.columns, self._answerer(items))
        for name, free in answers.free_names(ours.column_names, batch.column_names).items():
            batch = batch.append_column(free, ours[name])
        return batch


def _mapped(answerer: Answerer, dataset: Any, column: str, spare: int, workers: int | None) -> Any:
    classifier, resources = answerer.classifier, ray.cluster_resources()
    gpus = 0 if classifier.device == "cpu" else int(resources.get("GPU", 0))
    usable = max(1, int(resources.get("CPU", 1)) - spare)
    cores, most = (max(1, usable // gpus), gpus) if gpus else (1, usable)
    device = "cuda" if gpus else "cpu"
    return dataset.map_batches(
        _Worker,
        fn_constructor_args=(saving.to_bytes(classifier), answerer.asked, column, device, cores),
        batch_format="pyarrow",
        batch_size=GPU_BLOCK if gpus else BLOCK[classifier.kind],
        compute=ray.data.ActorPoolStrategy(
            min_size=1, max_size=workers or most, initial_size=workers or most
        ),
        num_cpus=1,
        num_gpus=min(gpus, 1),
    )


def classify(
    classifier: Classifier,
    dataset: Any,
    column: str | None = None,
    *,
    top: int = 5,
    coverage: float | None = None,
    explain: bool = False,
    workers: int | None = None,
) -> Any:
    """The Ray data set, lazily, with the columns that the command line adds.

    column: the texts, or the images' paths or bytes; by default "text" or "path". A column "box"
        of (left, top, right, bottom) crops them.
    workers: by default one for each GPU, or else for each core but one, which reads.
    """
    column = column or {"text": "text", "image": "path"}[classifier.kind]
    if column not in dataset.columns():
        raise ZorseError(f"The data set has no column {column!r}. It has {dataset.columns()}.")
    return _mapped(Answerer(classifier, Asked(top, coverage, explain)), dataset, column, 1, workers)


def check(address: str, source: Source, heat_maps: Path | None) -> None:
    if address == "local":  # Ray would start a head, which asks cloud services where it is
        raise ZorseError("--ray needs a running cluster. Without it, zorse uses all cores here.")
    if source.count is None or source.blocks or heat_maps:
        raise ZorseError("--ray takes neither standard input, images' vectors nor --heat-maps.")


def _unanswered(journal: Journal, source: Source, kind: str) -> Iterator[tables.Row]:
    """What Arrow cannot carry stays behind, for the command itself to answer."""
    for group in source.groups(1024):
        keys, known = journal.known(group.items)
        for key, item in zip(keys, group.items, strict=True):
            if key in known or isinstance(item, ZorseError):
                continue
            item, box = (item.image, item.box) if isinstance(item, Crop) else (item, ())
            text = "".join(item.texts or ()) if isinstance(item, Encoded) else str(item)
            text = str(Path(text).absolute()) if kind == "image" else text
            if printable(text) == text:
                yield {"key": key, "item": text, "box": box}


@contextmanager
def _connected(address: str) -> Iterator[None]:
    try:
        with redirect_stdout(sys.stderr):  # Ray's notices would land among piped results
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
            logging.getLogger("ray.data").setLevel(logging.CRITICAL)
            ray.data.DataContext.get_current().enable_progress_bars = False
            yield
    except (ConnectionError, ray.exceptions.RayError) as error:
        reason = str(error).strip().splitlines()[-1][:500]
        raise ZorseError(f"The Ray cluster at {address} failed: {reason}") from error
    finally:
        ray.shutdown()


def fill(address: str, journal: Journal, source: Source, answerer: Answerer) -> None:
    """Have the cluster answer the items that the journal lacks."""
    kind, ours = answerer.classifier.kind, list(answerer.columns)
    with _connected(address), progress.task("Classifying on Ray", source.count) as advance:
        for window in chunks(_unanswered(journal, source, kind), WINDOW):
            blocks = [pa.Table.from_pylist(part, _ITEMS) for part in chunks(window, BLOCK[kind])]
            mapped = _mapped(answerer, ray.data.from_arrow(blocks), "item", 0, None)
            for batch in mapped.iter_batches(batch_size=None, batch_format="pyarrow"):
                keys, items = (batch[name].to_pylist() for name in ("key", "item"))
                rows = batch.select(ours).to_pylist()
                journal.keep(dict(zip(keys, rows, strict=True)))
                advance(len(rows))
                for item, row in zip(items, rows, strict=True):
                    if "No such file" in (row["error"] or "") and Path(item).exists():
                        raise ZorseError(f"A worker cannot see {item}. Share its folder.")
