"""How fast zorse is, beside its peers. Run it on an otherwise idle machine."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from data import load, main, report
from PIL import Image
from sklearn.metrics import average_precision_score

import zorse
from zorse.runtime import cache

ZORSE = str(Path(sys.executable).with_name("zorse"))


def timed(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def rate(label, items):
    """Items a second, after a warm-up on other items."""
    warm = max(1, len(items) // 8)
    label(items[:warm])
    return (len(items) - warm) / timed(label, items[warm:])[0]


def command(*words, **environment):
    """Seconds for one whole process."""
    options = {"env": os.environ | environment, "capture_output": True, "check": True}
    return timed(lambda: subprocess.run(words, **options))[0]


def label_options(classes):
    return [word for name in classes for word in ("-l", name)]


def throughput(request):
    """items a second: the library, the command (start included), the tuned peer, the pipeline"""
    import peers

    for data in request.sets():
        items = data.items[: 160 if data.kind == "text" else 96]
        few = max(4, 200 // len(data.classes)) if data.kind == "text" else 48
        ours = rate(data.classifier().predict, items)
        with tempfile.TemporaryDirectory() as folder:
            listing = Path(folder, "items.txt")
            lines = items if data.kind == "text" else [str(Path(i).resolve()) for i in items]
            listing.write_text(
                "\n".join(line.replace("\n", " ") for line in lines), encoding="utf-8"
            )
            seconds = command(ZORSE, data.kind, "-i", listing, *label_options(data.classes))
        tuned = rate(peers.TUNED[data.kind](data.classes), items[:few])
        pipeline = rate(peers.PIPELINES[data.kind](data.classes), items[:3])
        report(
            data.name,
            library=ours,
            command=len(items) / seconds,
            tuned=tuned,
            pipeline=pipeline,
            times_tuned=ours / tuned,
        )


def first_run(request):
    """seconds with an empty cache, the models being downloaded already, and the cache's size"""
    for kind in request.kinds:
        data = next(request.sets(kind))
        with tempfile.TemporaryDirectory() as folder:
            words = (ZORSE, kind, data.items[0], *label_options(data.classes[:5]))
            first, second = (command(*words, ZORSE_CACHE=folder) for _ in range(2))
            size = sum(path.stat().st_size for path in Path(folder).rglob("*"))
        report(kind, first=first, second=second, gigabytes=size / 1e9)


def phone_photos(request):
    """images a second on 12-megapixel JPEGs, and on small ones"""
    data = load(request.root, "image", "food101")
    classifier, small, random = (
        data.classifier(data.classes[:10]),
        data.items[:54],
        np.random.default_rng(0),
    )
    grain = random.normal(0, 4, (3024, 4032, 1)).astype(
        np.float32
    )  # gives a real photo's file size
    with tempfile.TemporaryDirectory() as folder:
        large = [f"{folder}/{number}.jpg" for number in range(9)]
        for source, target in zip(small, large, strict=False):
            pixels = np.asarray(Image.open(source).convert("RGB").resize((4032, 3024))) + grain
            Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(target, quality=92)
        usual, phone = rate(classifier.predict, small), rate(classifier.predict, large * 6)
        megabytes = np.mean([Path(path).stat().st_size for path in large]) / 1e6
    report("jpeg", small=usual, phone=phone, share=phone / usual, megabytes=megabytes)


def many_classes(request):
    """texts a second with 10 and 1,000 classes; seconds to prepare 1,000 image classes"""
    objects = load(request.root, "image", "imagenet_sample")
    for data in request.sets("text"):
        names = list(dict.fromkeys([*data.classes, *objects.classes]))
        few, many = (
            rate(data.classifier(names[:count]).predict, data.items[:160]) for count in (10, 1000)
        )
        report(data.name, ten=few, thousand=many, share=many / few)
    if "image" in request.kinds:
        encoded = zorse.ImageClassifier().encode(objects.items[:1])
        with tempfile.TemporaryDirectory() as folder:
            for shared in ("models", "networks"):
                Path(folder, shared).symlink_to(cache.root() / shared)
            os.environ["ZORSE_CACHE"], before = folder, str(cache.root())
            first, cached = (timed(objects.classifier().predict, encoded)[0] for _ in range(2))
            os.environ["ZORSE_CACHE"] = before
        report(objects.name, first=first, cached=cached)


def multi_label(request):
    """goemotions: mean average precision and texts a second, beside a pass for every class"""
    import peers

    data = load(request.root, "text", "goemotions")
    classifier = data.classifier(multi_label=True)
    classes = list(classifier.classes_)
    truth = np.array([np.isin(classes, labels.split("|")) for labels in data.truth])

    def peer(texts):
        return -np.diff(peers.entailment_logits(texts, classes))[..., 0]

    for name, score in (("zorse", classifier.predict_proba), ("tuned peer", peer)):
        score(data.unlabelled[-2:])
        seconds, scores = timed(score, data.items)
        present = truth.any(0)
        precision = 100 * average_precision_score(truth[:, present], scores[:, present])
        report(name, precision=precision, rate=len(data.items) / seconds)


def long_texts(request):
    """seconds for one text, by its length in words"""
    data = load(request.root, "text", "imdb")
    classifier, words = data.classifier(), " ".join(data.items).split()
    classifier.predict(data.items[-4:])
    report(
        "imdb",
        **{f"{n}:": timed(classifier.predict, [" ".join(words[:n])])[0] for n in (500, 5000)},
    )


if __name__ == "__main__":
    main(__doc__, throughput, first_run, phone_photos, many_classes, multi_label, long_texts)
