"""GELU in the form that this processor computes fastest. The forms differ by 0.0005 at most."""

from typing import Any

import numpy as np

from zorse.runtime.openvino import AVX512, ov

ops = ov.opset13
LINEAR, CUBIC = np.float32(1.5957691216), np.float32(0.0713548163)


def _fastest(x: Any) -> Any:
    # With AVX-512, erf is almost free. Without it, erf and tanh cost a tenth of a whole network.
    if AVX512:
        return ops.gelu(x, "erf")
    slope = ops.add(ops.multiply(ops.multiply(x, CUBIC), x), LINEAR)
    return ops.multiply(x, ops.sigmoid(ops.multiply(x, slope)))


def respell(graph: Any) -> None:
    for node in graph.get_ops():
        if node.get_type_name() == "Gelu":
            node.output(0).replace(_fastest(node.input_value(0)).output(0))
