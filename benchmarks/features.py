"""Seconds for every feature through every interface: one item, a usual input, and ten times that.

The inputs are ones that no constant was fitted to. A command's time includes starting it.
"""

import csv
import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import obvious
from data import CLASSIFIERS, load, main, report, rows
from serving import poster, sendable, serving
from speed import ZORSE, command, label_options, timed
from test_cluster import two_nodes

import zorse
from zorse.evaluate import metrics, predictions
from zorse.methods import METHODS
from zorse.training.candidates import candidates

FEATURES = [
    "by name",
    "examples",
    "adapt",
    "unknown",
    "multi-label",
    "explain",
    "embed",
    "long text",
]
USUAL, LONG = {"text": 12, "image": 5}, {"text": 4000, "image": 2400}


def inputs(request, kind):
    """Classes, items, and one example of each class."""
    if kind == "text":
        classes = ["anger", "gratitude", "joy", "sadness"]
        pairs = rows(request.root / "text" / "goemotions" / "train.csv")
    else:
        data = load(request.root, "image", "cub_subset")
        classes = data.classes[:4]
        pairs = [
            (str(Path(path).resolve()), c) for c, paths in data.spare.items() for path in paths
        ]
    examples = [next(pair for pair in pairs if pair[1] == name) for name in classes]
    return classes, [item for item, _ in pairs], examples


def table(folder, kind, name, pairs):
    with (path := Path(folder, name)).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text" if kind == "text" else "path", "label"), *pairs])
    return path


def in_python(kind, classes, examples, feature, items, model=None):
    options = {"unknown": feature == "unknown", "multi_label": feature == "multi-label"}
    classifier = CLASSIFIERS[kind](classes, model=model, **options)
    if feature == "examples":
        classifier.fit(*zip(*examples, strict=True))
    if feature == "adapt":
        classifier.adapt(items := classifier.encode(items))
    if feature == "explain":
        return [classifier.explain(item) for item in classifier.encode(items)]
    return (classifier.embed if feature == "embed" else classifier.predict)(items)


def in_a_command(kind, classes, examples, feature, items, more=()):
    with tempfile.TemporaryDirectory() as folder:
        files = [
            "-i",
            table(folder, kind, "in.csv", [(i, "") for i in items]),
            "-o",
            f"{folder}/out.parquet",
        ]
        if feature == "embed":
            return command(ZORSE, "embed", *files)
        flags = {"examples": ["--examples", table(folder, kind, "examples.csv", examples)]}
        flags |= {name: [f"--{name}"] for name in ("adapt", "unknown", "multi-label", "explain")}
        return command(ZORSE, kind, *files, *label_options(classes), *flags.get(feature, []), *more)


def over_http(post, kind, classes, examples, feature, items):
    body = {"items": [sendable(kind, item) for item in items]}
    if feature == "embed":
        return post(f"/v1/{kind}/embed", body)
    more = {
        "examples": [{"item": sendable(kind, item), "label": name} for item, name in examples],
    } | dict.fromkeys(("adapt_to_items", "unknown", "multi_label", "explain"), True)
    name = feature.replace("-", "_").replace("adapt", "adapt_to_items")
    body |= {"classes": classes} | ({name: more[name]} if name in more else {})
    return post(f"/v1/{kind}/classify", body)


def _features(kind):
    return [feature for feature in FEATURES if kind == "text" or feature != "long text"]


def _time(kind, feature, items, ways, *setup):
    usual = 1 if (kind, feature) == ("text", "explain") else USUAL[kind]
    given = [items[:count] for count in (1, usual, 10 * usual)]
    given = [[" ".join(some)] for some in given] if feature == "long text" else given
    found = {
        name: " / ".join(f"{timed(way, kind, *setup, feature, some)[0]:.2f}" for some in given)
        for name, way in ways.items()
    }
    report(f"{kind} {feature}", **found)


def classifying(request):
    """by name, examples, adapt, unknown, multi-label, explain, embed and long text"""
    for kind in request.kinds:
        classes, items, examples = inputs(request, kind)
        with serving("--kind", kind) as (address, _):
            ways = {
                "python": in_python,
                "command": in_a_command,
                "http": partial(over_http, poster(address)),
                "obvious": obvious.classifying,
            }
            for way in ways.values():
                for feature, count in (("examples", 3), ("by name", 1), ("by name", 1)):
                    way(kind, classes, examples, feature, items[-count:])
            for feature in _features(kind):
                alike = kind == "text" and feature in ("examples", "adapt")
                vectors = {"vectors": partial(in_python, model="vectors")} if alike else {}
                _time(kind, feature, items, ways | vectors, classes, examples)
        saving(kind, classes, examples)


def saving(kind, classes, examples):
    classifier = CLASSIFIERS[kind](classes).fit(*zip(*examples, strict=True))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "saved.zorse")
        save, opened = timed(classifier.save, path)[0], timed(lambda: zorse.load(path).prepare())[0]
    report(f"{kind} saving", save=f"{save:.3f}", load=f"{opened:.3f}")


def on_ray(request):
    """each feature that Ray offers, on two nodes of one core each"""
    with two_nodes() as address:
        for kind in request.kinds:
            classes, items, examples = inputs(request, kind)
            ways = {"ray": partial(in_a_command, more=["--ray", address])}
            for feature in (each for each in _features(kind) if each != "embed"):
                _time(kind, feature, items, ways, classes, examples)


def long_on_ray(request):
    """a longer job by name, on the same two nodes and as a plain command"""
    for kind in request.kinds:
        classes, _, examples = inputs(request, kind)
        pooled = (item for data in request.sets(kind) for item in data.unlabelled)
        distinct = dict.fromkeys(i if kind == "text" else str(Path(i).resolve()) for i in pooled)
        items = list(distinct)[-LONG[kind] :]
        run = partial(in_a_command, kind, classes, examples, "by name", items)
        plain = run()
        with two_nodes() as address:
            ray = run(more=["--ray", address])
        report(f"{kind} {len(items)}", command=plain, ray=ray)


def training(request):
    """one fit of each method on 1,000 and 10,000 items of 768 features and 26 classes"""
    random = np.random.default_rng(0)
    semantics, mixing = random.random((26, 312)), random.normal(size=(312, 768))
    for name in METHODS:
        seconds, theirs = [], []
        for count in (100, 1000, 10_000):  # the first warms up
            y = np.arange(count) % 26
            features = semantics[y] @ mixing + random.normal(0, 30, (count, 768))
            warm = {"epochs": 1} if count == 100 and hasattr(METHODS[name], "epochs") else {}
            seconds.append(timed(candidates(name, warm)[0].method.fit, features, y, semantics)[0])
            if name in obvious.FITS:
                scale = len(semantics.T) / obvious.ATTRIBUTES_TIMED if name == "dap" else 1
                preparing, placed = timed(obvious.standardised, features)
                theirs.append(
                    preparing + scale * timed(obvious.FITS[name], placed, y, semantics)[0]
                )
        report(name, usual=seconds[1], tenfold=seconds[2], obvious=np.round(theirs[1:], 2))


def evaluating(request):
    """evaluate, in Python and as a command, and with a report; 100 classes"""
    random = np.random.default_rng(0)
    for count in (1, 10_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "predictions.csv")
            with path.open("w", newline="") as file:
                writer = csv.writer(file)
                writer.writerow(["text", "label", "prediction", "score", "top"])
                for number in range(count):
                    names = [f"c{(number + step) % 100}" for step in random.permutation(5)]
                    top = json.dumps([{"label": name, "score": 0.2} for name in names])
                    writer.writerow(
                        [f"text {number}", f"c{number % 100}", names[0], random.random(), top]
                    )
            report(
                f"{count} rows",
                python=timed(lambda p=path: metrics.estimates(predictions.read(p)[0]))[0],
                obvious=timed(obvious.evaluating, path)[0],
                command=command(ZORSE, "evaluate", path),
                report=command(ZORSE, "evaluate", path, "--report", f"{folder}/report.html"),
            )


if __name__ == "__main__":
    main(__doc__, classifying, on_ray, long_on_ray, training, evaluating)
