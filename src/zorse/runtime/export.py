"""Trace a network once, and keep the fastest precision that agrees with float32 here."""

import io
import json
import logging
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import torch

from zorse import progress
from zorse.runtime import int8
from zorse.runtime.cpu import CHOICE, GRAPH, CpuNetwork
from zorse.runtime.network import Blueprint, Row, stack
from zorse.runtime.openvino import core, ov

MOST_ERROR = 0.15  # of the outputs' length, on average: a cosine of about 0.99
LARGE_TABLE = 1 << 22  # numbers
LEAST_GAIN = 1.1  # a lower precision has to pay for its rounding


def export(blueprint: Blueprint, folder: Path) -> None:
    with progress.task(f"Preparing {blueprint.title} for this machine (once)", announce=True):
        samples = blueprint.samples()
        graph = trace(blueprint, samples)
        trials: dict[str, dict[str, float]] = {}
        chosen = "float32"
        if not blueprint.exact:
            chosen, graph, trials = choose(graph, blueprint, samples)
            _halve_vocabularies(graph)
        compiled = CpuNetwork(graph, chosen, blueprint.padding).compiled  # loads twice as fast
        (folder / GRAPH).write_bytes(compiled.export_model().getbuffer())
        record = {"network": blueprint.title, "chosen": chosen, "trials": trials}
        (folder / CHOICE).write_text(json.dumps(record, indent=1))


def trace(blueprint: Blueprint, samples: Sequence[Row]) -> Any:
    example = tuple(map(torch.from_numpy, stack(samples[:2], blueprint.padding)))
    shapes = [[-1, -1] if blueprint.padding else [-1, *each.shape[1:]] for each in example]
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        traced = torch.jit.trace(blueprint.build(True).eval(), example, check_trace=False)
        return ov.convert_model(traced, example_input=example, input=shapes)


def _halve_vocabularies(graph: Any) -> None:
    """OpenVINO reads a float32 table whole at every start, but a float16 one row by row."""
    for node in graph.get_ops():
        table = node.input_value(0).get_node() if node.get_type_name() == "Gather" else None
        if table is not None and table.get_type_name() == "Convert":
            table = table.input_value(0).get_node()
        if table is None or table.get_type_name() != "Constant":
            continue
        if table.data.dtype == np.float32 and table.data.size > LARGE_TABLE:
            widened = ov.opset13.convert(
                ov.opset13.constant(table.data.astype(np.float16)), np.float32
            )
            widened.get_rt_info()["decompression_0"] = ""  # or it is widened again while loading
            node.input(0).replace_source_output(widened.output(0))


def choose(
    graph: Any, blueprint: Blueprint, samples: Sequence[Row]
) -> tuple[str, Any, dict[str, dict[str, float]]]:
    """The best precision, its graph, and each trial's seconds and error."""
    best = ("float32", graph)
    trials: dict[str, dict[str, float]] = {}
    for precision, candidate in lower_precisions(graph, blueprint):
        if not trials:
            truth, seconds = _try(graph, "float32", blueprint, samples)
            trials["float32"] = {"seconds": seconds, "error": 0.0}
        outputs, seconds = _try(candidate, precision, blueprint, samples)
        error = np.linalg.norm(outputs - truth, axis=1).sum() / np.linalg.norm(truth, axis=1).sum()
        trials[precision] = {"seconds": seconds, "error": float(error)}
        if error <= MOST_ERROR and seconds * LEAST_GAIN < trials[best[0]]["seconds"]:
            best = (precision, candidate)
    return (*best, trials)


def _try(
    graph: Any, precision: str, blueprint: Blueprint, samples: Sequence[Row]
) -> tuple[np.ndarray, float]:
    network, seconds = CpuNetwork(graph, precision, blueprint.padding), []
    for _ in range(3):  # the first pass also builds kernels
        start = time.perf_counter()
        outputs = np.stack(list(network.run(samples, len(samples))))
        seconds.append(time.perf_counter() - start)
    return outputs, min(seconds)


def lower_precisions(graph: Any, blueprint: Blueprint) -> Iterator[tuple[str, Any]]:
    """The precisions that this processor has instructions for, each with its graph."""
    if {"BF16", "FP16"} & set(core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")):
        yield "half", graph
    if _multiplies_in_int8():
        yield "int8", with_int8_weights(graph)
        if blueprint.ranges and blueprint.ranges.exists():
            yield "static int8", int8.quantised(graph, np.load(blueprint.ranges))


def with_int8_weights(graph: Any) -> Any:
    import nncf

    nncf.set_log_level(logging.ERROR)
    with redirect_stdout(io.StringIO()):  # its progress bar would land among piped results
        return nncf.compress_weights(graph.clone(), mode=nncf.CompressWeightsMode.INT8_ASYM)


def _multiplies_in_int8() -> bool:
    """Whether OpenVINO rounds activations to int8 here. Without VNNI it only unpacks weights."""
    ops, random = ov.opset13, np.random.default_rng(0)
    weights = ops.convert(ops.constant(random.integers(0, 256, (128, 128), np.uint8)), np.float32)
    weights = ops.subtract(weights, ops.convert(np.full((128, 1), 128, np.uint8), np.float32))
    weights = ops.multiply(weights, np.full((128, 1), 0.01, np.float32))
    inputs = ops.parameter([-1, 128], np.float32)
    graph = ov.Model([ops.matmul(inputs, weights, False, True)], [inputs])
    row = (random.standard_normal(128, np.float32),)
    networks = (CpuNetwork(graph, way, None) for way in ("float32", "int8"))
    (plain,), (rounded,) = (network.run([row], 1) for network in networks)
    return not np.allclose(plain, rounded, rtol=0, atol=1e-3)
