"""Linear layers in 8-bit arithmetic, given the range of each input channel.

A channel's range is cut into 255 steps, and its step is folded into the weights, which are then
rounded row by row. Layers that have no ranges, and everything else, stay in floating point.
"""

import zlib
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from zorse.runtime.openvino import ov

ops = ov.opset13


def weights_of(layer: Any) -> np.ndarray:
    """(outputs, inputs)"""
    return np.asarray(layer.input_value(1).get_node().data)


def linear_layers(graph: Any) -> dict[str, list[Any]]:
    """The layers that share each input, named after their weights: node names do not last."""
    readers = defaultdict(list)
    for node in graph.get_ordered_ops():
        linear = node.get_type_name() == "MatMul" and node.get_transpose_b()
        if linear and node.input_value(1).get_node().get_type_name() == "Constant":
            readers[node.input_value(0)].append(node)
    return {
        f"{min(zlib.crc32(weights_of(layer).tobytes()) for layer in layers):08x}": layers
        for layers in readers.values()
    }


def rounded(weights: np.ndarray, ranges: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Whole weights for inputs of 0 to 255, each row's scale, and the bias that goes with them."""
    low, mean, high = ranges
    step = (high - low) / 255
    scale = np.maximum(np.abs(weights * step).max(1, keepdims=True) / 127, 1e-20)
    whole = np.rint(weights * step / scale)
    bias = weights @ mean - (whole * scale) @ ((mean - low) / step)  # exact for the mean input
    return whole.astype(np.int8), scale.astype(np.float32), bias.astype(np.float32)


def quantised(graph: Any, ranges: Mapping[str, np.ndarray]) -> Any:
    """`ranges` holds the lowest, mean and highest inputs of the layers that it names."""
    graph = graph.clone()
    for name, layers in linear_layers(graph).items():
        if name not in ranges:
            continue
        own = ranges[name].astype(np.float32)
        low, _, high = own
        step = (high - low) / 255
        steps = ops.add(ops.multiply(layers[0].input_value(0), 1 / step), -low / step)
        inputs = ops.fake_quantize(steps, *map(np.float32, (0, 255, 0, 255)), 256)
        for layer in layers:
            whole, scale, bias = rounded(weights_of(layer), own)
            weights = ops.multiply(ops.convert(ops.constant(whole), np.float32), scale)
            (adding,) = (reader.get_node() for reader in layer.output(0).get_target_inputs())
            own_bias = adding.input_value(1).get_node().data
            product = ops.matmul(inputs, weights, False, True)
            adding.output(0).replace(ops.add(product, own_bias + bias).output(0))
    return graph
