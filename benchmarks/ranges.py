"""Measure the input ranges that let the default image model run in 8-bit arithmetic."""

import random
from itertools import product

import numpy as np
from data import load, main, report

import zorse
from zorse.directions import unit
from zorse.runtime import cpu, export, int8
from zorse.runtime.openvino import core, ov

IMAGES = 256
SAMPLED = 12  # tokens of an image that choices are judged on
MOST_ERROR = 0.05  # of a layer's outputs; past it, the layer stays in floating point


def widened(seen, importance, floor):
    """Ranges with headroom, none much narrower than the others: rare features will come."""
    low, mean, high = seen
    width = np.maximum(high - low, 1e-3) * importance
    stretch = np.maximum(1.1, np.quantile(width, floor) / width)
    below, above = np.maximum(mean - low, 5e-4), np.maximum(high - mean, 5e-4)
    # GELU's outputs have a fixed lower end, so room goes where values can.
    spare = (stretch - 1) * (below + above)
    upward = 1.0 if low.min() > -0.2 else 0.5
    ends = [mean - below - (1 - upward) * spare, mean, mean + above + upward * spare]
    return np.array(ends, np.float16)


def error(inputs, weights, ranges):
    low, _, high = ranges = ranges.astype(np.float32)
    whole, scale, bias = int8.rounded(weights, ranges)
    steps = np.rint((inputs - low) / (high - low) * 255).clip(0, 255)
    truth = inputs @ weights.T
    # Each token is normalised before it is used, so a few huge ones must not hide the rest.
    lengths = np.linalg.norm(truth - np.median(truth, 0), axis=1)
    errors = np.linalg.norm(steps @ (whole * scale).T + bias - truth, axis=1) / lengths
    return np.sqrt(np.mean(errors**2))


def reads_patches(layer):
    """The pooling head does not: it is cheap, and nothing averages its errors out."""
    shape = layer.get_input_partial_shape(0)
    return len(shape) == 3 and shape[1].get_min_length() > 1


def ranges(request):
    """write the ranges, from a seeded sample of imagenet_sample"""
    encoder = zorse.ImageClassifier(device="cpu").encoder
    graph = export.trace(encoder.blueprint, encoder.blueprint.samples())
    groups = {k: v for k, v in int8.linear_layers(graph).items() if reads_patches(v[0])}
    taps = [layers[0].input_value(0) for layers in groups.values()]
    settings = {"INFERENCE_PRECISION_HINT": "f32"}
    tapped = core.compile_model(ov.Model(taps, graph.get_parameters()), "CPU", settings)

    paths = random.Random(0).sample(load(request.root, "image", "imagenet_sample").items, IMAGES)
    ends, tokens = ({name: [] for name in groups} for _ in range(2))
    for number, path in enumerate(paths):
        for name, (own,) in zip(groups, tapped(encoder.pixels(path)[None]).values(), strict=True):
            ends[name].append([own.min(0), own.mean(0), own.max(0)])
            if number % 4 == 0:
                tokens[name].append(np.random.default_rng(number).choice(own, SAMPLED))

    def overall(each):
        return each[:, 0].min(0), each[:, 1].mean(0), each[:, 2].max(0)

    found = {}
    for name, layers in groups.items():
        weights, each = np.vstack([int8.weights_of(x) for x in layers]), np.array(ends[name])
        norms, inputs = np.linalg.norm(weights, axis=0), np.vstack(tokens[name])
        others = overall(each[np.arange(IMAGES) % 4 > 0])  # judged on images that did not set them
        ways = [(norms**p, floor) for p, floor in product((0, 1), (0.5, 0.9, 0.99))]
        errors = [error(inputs, weights, widened(others, *way)) for way in ways]
        usable = np.median(errors) < MOST_ERROR  # one lucky way does not make it safe
        report(name, shape=weights.shape, errors=np.round(errors, 3), kept=bool(usable))
        if usable:
            found[name] = widened(overall(each), *ways[np.argmin(errors)])
    np.savez_compressed(encoder.blueprint.ranges, **found)


def simulated(request):
    """accuracy with 8-bit rounding, done in float32 so that any processor can measure it"""
    encoder = zorse.ImageClassifier(device="cpu").encoder
    graph = export.trace(encoder.blueprint, encoder.blueprint.samples())
    cpu.PRECISIONS["simulated"] = cpu.PRECISIONS["float32"] | {"LP_TRANSFORMS_MODE": False}
    graph = int8.quantised(graph, np.load(encoder.blueprint.ranges))
    network = cpu.CpuNetwork(graph, "simulated", None)
    for data in request.sets("image"):
        rows = ((encoder.pixels(path),) for path in data.items)
        vectors = np.stack(list(network.run(rows, len(data.items))))
        rounded = data.classifier().predict(zorse.Encoded(unit(vectors), encoder.identity))
        exact = data.classifier(exact=True).predict(data.items)
        report(data.name, int8=data.accuracy(rounded), exact=data.accuracy(exact))


if __name__ == "__main__":
    main(__doc__, ranges, simulated)
