"""The trainable methods under the seen/unseen protocol. SEEDS sets how many seeds; 5 by default."""

import csv
import os

import numpy as np
from data import main, report
from speed import timed

import zorse
from zorse import tables
from zorse.classes import word_vectors
from zorse.evaluate import metrics
from zorse.evaluate.outcomes import Outcomes
from zorse.inputs import labelled
from zorse.methods import ESZSL, SAE, FeatureGAN, LabelActivating
from zorse.training import reporting
from zorse.training.candidates import candidates

SEEDS = range(int(os.environ.get("SEEDS", 5)))


def show(results):
    """Every result, then for each seed the one that its own validation picks."""
    for row in reporting.table(results):
        print("|", " | ".join(row), "|", flush=True)
    trained = [result for result in results if "validation" in result.figures]
    picks = [
        max((result.runs[seed] for result in trained), key=lambda run: run.figures["validation"])
        for seed in SEEDS
    ]
    print("picked:", [(run.trial.name, run.trial.view.name) for run in picks])
    report("picked", **{k: np.mean([run.figures[k] for run in picks]) for k in reporting.SHOWN})


def birds(request, features):
    folder = request.root / "images" / "cub_subset"
    return zorse.Dataset(
        *labelled.read("image", folder / "images", [], None)[:2],
        semantics=folder / "attributes.csv",
        unseen=tables.names(folder / "unseen.txt"),
        features=features,
    )


def dishes(request, features):
    """The paper's 13 dishes are the candidates, although two of them have no photos here."""
    folder = request.root / "images" / "food_paper_64px"
    with (folder / "classes.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    names, dish = [row["dish"] for row in rows], {row["folder"]: row["dish"] for row in rows}
    items, labels, _ = labelled.read("image", folder / "images", [], None)
    vectors = word_vectors.read(request.root / "word_vectors" / "food_paper.txt", names)
    return zorse.Dataset(
        items,
        [dish[label] for label in labels],
        semantics=dict(zip(names, vectors, strict=True)),
        seen=[row["dish"] for row in rows if row["split"] == "seen" and row["folder"]],
        features=features,
    )


def cub(request):
    """cub_subset with attributes: every method, on SigLIP 2's and DINOv2's features"""
    show(zorse.compare(birds(request, ["siglip", "facebook/dinov2-small"]), seeds=SEEDS))


def food(request):
    """food_paper_64px with word vectors: every method, on SigLIP 2's features"""
    show(zorse.compare(dishes(request, "siglip"), seeds=SEEDS))


def food_paper(request):
    """the paper's recipe on VGG16's features, with no offset, as the paper has it"""
    data, figures = dishes(request, "vgg16"), []
    (view,), (recipe,) = data.views, candidates("food-paper")
    for seed in SEEDS:
        rows = data.training(seed)
        method = recipe.seeded(seed).fit(view.points[rows], data.y[rows], view.semantics)
        chances = zorse.decision.softmax(method.decision_function(view.points[~rows]))
        figures.append(metrics.figures(Outcomes.of(data.names, data.y[~rows], chances, data.seen)))
    shown = ("seen", "unseen", "harmonic mean", "unseen top-3", "unseen top-5")
    report("food-paper", **{name: np.mean([each[name] for each in figures]) for name in shown})


def search(request):
    """seconds for a whole search at CUB's full size, and for refitting at each setting"""
    random = np.random.default_rng(0)
    given = (
        random.standard_normal((7057, 2048), np.float32),
        np.arange(7057) % 150,
        random.random((150, 312)),
    )
    for kind in (ESZSL, LabelActivating, SAE):
        settings = candidates(kind.__name__)[0].settings
        shared = timed(lambda k=kind, s=settings: list(k().fit_each(s, *given)))[0]
        refit = np.mean([timed(kind(**each).fit, *given)[0] for each in settings[:2]])
        report(
            kind.__name__, settings=len(settings), shared=shared, refitting=refit * len(settings)
        )


def gan(request):
    """seconds for FeatureGAN to train on cub_subset and to answer"""
    data = birds(request, "siglip")
    (view,), rows = data.views, data.training(0)
    method = FeatureGAN()
    seconds = timed(method.fit, view.points[rows], data.y[rows], view.semantics)[0]
    report("gan", fit=seconds, answer=timed(method.predict, view.points[~rows])[0])


if __name__ == "__main__":
    main(__doc__, cub, food, food_paper, search, gan)
