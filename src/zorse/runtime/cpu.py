"""Exported networks on the CPU: one stream of batches a core."""

import json
import math
import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from queue import SimpleQueue
from threading import Lock
from typing import Any

import numpy as np

from zorse import threads
from zorse.fingerprints import digest
from zorse.runtime import cache
from zorse.runtime.network import Blueprint, Padding, Row, batches, stack
from zorse.runtime.openvino import AVX512, HALF, USED_BEFORE, core, ov

GRAPH, CHOICE = "network.blob", "precision.json"
BATCH_TOKENS = 192  # enough to fill a core's arithmetic units; more only adds padding
BATCH_IMAGES = 8  # or other rows of one size
LENGTH_STEP = 4  # tokens between the lengths that rows are padded to, below float32
MOST_STREAMS = 8  # past this, cores share streams
PRECISIONS: dict[str, dict[str, Any]] = {
    "float32": {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0},
    "half": {},  # OpenVINO's own default: bfloat16 or float16, where the processor has one
    "int8": {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": 64},
    "static int8": {},  # the graph holds the rounding; what lies between its layers is "half"
}


class CpuNetwork:
    """From an OpenVINO model, or from the file of one that is compiled already.

    Below float32, the least change in rounding can grow into another answer. So a row is padded to
    a length that depends on that row alone, and is `batched` only where that changes no bit.
    """

    def __init__(
        self,
        graph: Any,
        precision: str,
        padding: Padding | None,
        batched: bool = True,
        streams: int = MOST_STREAMS,
    ) -> None:
        self.precision, self._padding, self._batched = precision, padding, batched
        # `openvino.py` tells of this race, which it can only prevent if it comes first.
        may_race = USED_BEFORE and AVX512 and (precision == "float32" or not HALF)
        self._streams = 1 if may_race else min(threads.count(), streams)
        settings = {
            "INFERENCE_NUM_THREADS": threads.count(),
            "NUM_STREAMS": str(self._streams),
            "ENABLE_CPU_PINNING": False,  # two processes would pin themselves to the same cores
        }
        settings |= PRECISIONS[precision]
        if isinstance(graph, Path):
            self._file = np.memmap(graph, np.uint8, "c")  # the network points into it
            self.compiled = core.import_model(
                ov.Tensor(self._file, shared_memory=True), "CPU", settings
            )
        else:
            self.compiled = core.compile_model(graph, "CPU", settings)
        self._idle: SimpleQueue[Any] = SimpleQueue()
        for _ in range(self._streams):
            self._idle.put(self.compiled.create_infer_request())

    def _own_length(self, row: Row) -> int:
        """What a row is padded to; 0 where any length will do."""
        if self.precision == "float32" or not self._padding:
            return 0
        return min(LENGTH_STEP * math.ceil(len(row[0]) / LENGTH_STEP), self._padding.longest)

    def _infer(self, batch: list[Row]) -> np.ndarray:
        inputs = stack(batch, self._padding, self._own_length(batch[0]))
        request = self._idle.get()
        try:
            request.start_async(inputs, share_inputs=True)
            request.wait()
            return np.array(request.get_output_tensor().data, np.float32)
        finally:
            self._idle.put(request)

    def _batches(self, rows: Iterable[Row], count: int) -> Iterator[list[Row]]:
        idle = max(1, self._idle.qsize())  # a few rows are split up only for cores that are free
        share = math.ceil(count / idle) if self._batched else 1
        if self._padding:
            alike = groupby(rows, self._own_length)
            return chain.from_iterable(batches(run, BATCH_TOKENS, share) for _, run in alike)
        return batches(rows, math.inf, math.ceil(share / math.ceil(share / BATCH_IMAGES)))

    def run(self, rows: Iterable[Row], count: int) -> Iterator[np.ndarray]:
        for outputs in threads.ahead(self._infer, self._batches(rows, count), self._streams):
            yield from outputs


class TwoCopies:
    """Items that come one by one get a copy of the network that gives each all the cores."""

    def __init__(self, load: Callable[[int], CpuNetwork]) -> None:
        self._load, self._lock = load, Lock()
        self._copies: dict[int, CpuNetwork] = {}  # by their streams, loaded when first needed
        self._after_lone = True  # a job's odd last item is not worth another copy's memory

    def run(self, rows: Iterable[Row], count: int) -> Iterator[np.ndarray]:
        with self._lock:
            lone = count == 1 and (self._after_lone or 1 in self._copies)
            streams = 1 if lone else min(threads.count(), MOST_STREAMS)
            self._after_lone = count == 1
            if streams not in self._copies:
                self._copies[streams] = self._load(streams)
        return self._copies[streams].run(rows, count)


def _processor() -> list[object]:
    """What the choice of precision depends on; a cache may be shared between machines."""
    names = ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
    found = [core.get_property("CPU", name) for name in names]
    shared = threads.count() // MOST_STREAMS > 1  # cores that share a stream may sum differently
    return [*found, shared, ov.__version__, os.environ.get("ONEDNN_MAX_CPU_ISA")]


def exported(blueprint: Blueprint) -> Path:
    def fill(folder: Path) -> None:
        from zorse.runtime.export import export

        export(blueprint, folder)

    return cache.entry("networks", digest(blueprint.key, _processor()), fill)


def load(blueprint: Blueprint) -> CpuNetwork | TwoCopies:
    folder = exported(blueprint)
    choice = json.loads((folder / CHOICE).read_bytes())
    precision = choice["precision"]
    copy = partial(CpuNetwork, folder / GRAPH, precision, blueprint.padding, choice["batched"])
    # A text gains little from more cores, and below float32 they might round differently.
    return TwoCopies(copy) if precision == "float32" and not blueprint.padding else copy()
