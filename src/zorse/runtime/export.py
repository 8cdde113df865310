"""Trace a network once, and keep the first lower precision that agrees with float32 here."""

import io
import json
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from zorse import progress
from zorse.runtime import gelu, int8
from zorse.runtime.cpu import BATCH_TOKENS, CHOICE, GRAPH, MOST_STREAMS, CpuNetwork
from zorse.runtime.network import Blueprint, Row, stack
from zorse.runtime.openvino import HALF, ov

MOST_ERROR = 0.15  # of the outputs' length, on average: a cosine of about 0.99
COPIES = 4  # of each sample, so that a trial has whole batches
LARGE_TABLE = 1 << 22  # numbers


@dataclass
class Choice:
    precision: str = "float32"
    batched: bool = True  # whether a batch leaves each row's outputs as they are alone
    errors: dict[str, float] = field(default_factory=dict)  # of the precisions that were tried


def export(blueprint: Blueprint, folder: Path) -> None:
    with progress.task(f"Preparing {blueprint.title} for this machine (once)", announce=True):
        samples = blueprint.samples()
        graph, choice = trace(blueprint, samples), Choice()
        if not blueprint.exact:
            gelu.respell(graph)
            graph, choice = choose(graph, blueprint, samples)
            _halve_vocabularies(graph)
        compiled = CpuNetwork(graph, choice.precision, None).compiled  # loads twice as fast
        (folder / GRAPH).write_bytes(compiled.export_model().getbuffer())
        record = {"network": blueprint.title} | vars(choice)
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


def choose(graph: Any, blueprint: Blueprint, samples: Sequence[Row]) -> tuple[Any, Choice]:
    """The first of the lower precisions that agrees with float32, and its graph."""
    errors: dict[str, float] = {}
    for precision, candidate in lower_precisions(graph, blueprint):
        if not errors:
            truth = _outputs(CpuNetwork(graph, "float32", blueprint.padding), samples)
        network = CpuNetwork(candidate, precision, blueprint.padding)
        outputs = _outputs(network, [row for row in samples for _ in range(COPIES)])[::COPIES]
        error = np.linalg.norm(outputs - truth, axis=1).sum() / np.linalg.norm(truth, axis=1).sum()
        errors[precision] = float(error)
        if error <= MOST_ERROR:
            alone = np.vstack([_outputs(network, [row]) for row in samples])
            return candidate, Choice(precision, np.array_equal(outputs, alone), errors)
    return graph, Choice(errors=errors)


def _outputs(network: CpuNetwork, rows: Sequence[Row]) -> np.ndarray:
    """In batches as full as those of a long job."""
    return np.stack(list(network.run(rows, MOST_STREAMS * BATCH_TOKENS)))


def lower_precisions(graph: Any, blueprint: Blueprint) -> Iterator[tuple[str, Any]]:
    """Those that this processor has instructions for, the best first, each with its graph.

    They are not timed: a busy moment would leave a slow choice in the cache for good.
    """
    whole_numbers = _multiplies_in_int8()
    if whole_numbers and blueprint.ranges and blueprint.ranges.exists():
        yield "static int8", int8.quantised(graph, np.load(blueprint.ranges))
    if HALF:
        yield "half", graph
    if whole_numbers:
        yield "int8", with_int8_weights(graph)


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
