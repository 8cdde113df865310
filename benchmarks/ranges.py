"""Measure the input ranges that let the default models run in 8-bit arithmetic."""

import random
from itertools import product

import numpy as np
from data import load, main, report

import zorse
from zorse.encoders import catalogue
from zorse.encoders.model import resolve
from zorse.encoders.passages import passages
from zorse.encoders.samples import TOPICS
from zorse.encoders.tokens import TextNetwork
from zorse.runtime import export, int8
from zorse.runtime.openvino import core, ov
from zorse.scoring.entailment import HYPOTHESIS

IMAGES = 256
TEXTS = {"goemotions": 280, "imdb": 80} | {
    f"sib200_{code}": 30 for code in ("ar", "de", "sw", "zh")
}
SAMPLED = 12  # tokens of a row that choices are judged on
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


def reads_tokens(layer):
    """A head does not: it is cheap, and nothing averages its errors out."""
    shape = layer.get_input_partial_shape(0)
    return len(shape) == 3 and shape[0].is_dynamic and shape[1] != 1


def write(blueprint, rows, skipped=0):
    graph = export.trace(blueprint, blueprint.samples())
    linear = [(k, v) for k, v in int8.linear_layers(graph).items() if reads_tokens(v[0])]
    groups = dict(linear[skipped:])
    taps = [layers[0].input_value(0) for layers in groups.values()]
    settings = {"INFERENCE_PRECISION_HINT": "f32"}
    tapped = core.compile_model(ov.Model(taps, graph.get_parameters()), "CPU", settings)

    ends, tokens = ({name: [] for name in groups} for _ in range(2))
    for number, row in enumerate(rows):
        outputs = tapped([each[None] for each in row]).values()
        for name, (own,) in zip(groups, outputs, strict=True):
            ends[name].append([own.min(0), own.mean(0), own.max(0)])
            if number % 4 == 0:
                tokens[name].append(np.random.default_rng(number).choice(own, SAMPLED))

    def overall(each):
        return each[:, 0].min(0), each[:, 1].mean(0), each[:, 2].max(0)

    found = {}
    for name, layers in groups.items():
        weights, each = np.vstack([int8.weights_of(x) for x in layers]), np.array(ends[name])
        norms, inputs = np.linalg.norm(weights, axis=0), np.vstack(tokens[name])
        others = overall(each[np.arange(len(rows)) % 4 > 0])  # judged on rows that did not set them
        ways = [(norms**p, floor) for p, floor in product((0, 1), (0.5, 0.9, 0.99))]
        errors = [error(inputs, weights, widened(others, *way)) for way in ways]
        usable = np.median(errors) < MOST_ERROR  # one lucky way does not make it safe
        report(name, shape=weights.shape, errors=np.round(errors, 3), kept=bool(usable))
        if usable:
            found[name] = widened(overall(each), *ways[np.argmin(errors)])
    np.savez_compressed(blueprint.ranges, **found)


def images(request):
    """write the image model's ranges, from a seeded sample of imagenet_sample"""
    encoder = zorse.ImageClassifier(device="cpu").encoder
    paths = random.Random(0).sample(load(request.root, "image", "imagenet_sample").items, IMAGES)
    # Rounding the layer that reads pixels would add as much error as all the others do.
    write(encoder.blueprint, [(encoder.pixels(path),) for path in paths], skipped=1)


def texts(request):
    """write the entailment models' ranges, from none of the ten main text sets"""
    draw, pairs = random.Random(0), []
    sets = {name: load(request.root, "text", name) for name in TEXTS}
    names = sorted({*TOPICS, *(name for data in sets.values() for name in data.classes)})
    for name, data in sets.items():
        for text, label in draw.sample(data.test, TEXTS[name]):
            about = draw.choice([label.split("|")[0], draw.choice(names)])  # true, or hardly
            pairs.append((passages(text)[0], HYPOTHESIS.format(about)))
    draw.shuffle(pairs)
    for record in (catalogue.DEBERTA_XSMALL, catalogue.DEBERTA):
        network = TextNetwork(resolve(record.name), "entailment", "cpu", exact=False)
        write(network.blueprint, network.rows(pairs))


if __name__ == "__main__":
    main(__doc__, images, texts)
