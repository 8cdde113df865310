"""Search the main constants in zorse/scoring, each time with one set left out to report on."""

from dataclasses import replace
from functools import cache
from itertools import product
from unittest.mock import patch

import numpy as np
from data import main, report
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from zorse.directions import unit
from zorse.encoders.text import Judge
from zorse.scoring import entailment, recipes, vocabulary
from zorse.scoring.familiarity import SIGNS

AXES = 128


def remember_verdicts():
    """A search asks for the same pairs again and again."""
    compute, known = Judge.log_odds, {}

    def log_odds(judge, pairs):
        if new := [pair for pair in pairs if (judge, pair) not in known]:
            known.update(zip(product([judge], new), compute(judge, new), strict=True))
        return np.array([known[judge, pair] for pair in pairs])

    Judge.log_odds = log_odds


def choose(title, sets, settings, measure):
    """Report each set under the setting that is best on the others."""
    table = np.array([[measure(data, setting) for data in sets] for setting in settings])
    chosen = (table.sum(1, keepdims=True) - table).argmax(0)
    left_out = table[chosen, np.arange(len(sets))]
    report(
        title,
        left_out=left_out.round(1),
        mean=left_out.mean(),
        best=settings[table.mean(1).argmax()],
    )


def judges(request):
    """the two judges' weights: macro-F1"""
    encoded = cache(lambda name, data_items: sets[0].classifier().encode(list(data_items)))
    sets = list(request.sets("text"))

    def measure(data, weights):
        screening, final = (
            replace(bench, weight=w)
            for bench, w in zip((entailment.SCREENING, entailment.FINAL), weights, strict=True)
        )
        with patch.multiple(entailment, SCREENING=screening, FINAL=final):
            return data.accuracy(data.classifier().predict(encoded(data.name, tuple(data.items))))

    choose("judges", sets, list(product((0.12, 0.17, 0.22), (0.19, 0.25, 0.31))), measure)


def _styles(request, part, grid, teach, usable):
    for kind in request.kinds:
        sets = list(filter(usable, request.sets(kind)))
        name = "TEXT" if kind == "text" else "SIGLIP_IMAGE"
        recipe = getattr(recipes, name)
        encode = cache(lambda items, first=sets[0]: first.classifier().encode(list(items)))

        def measure(data, changes, name=name, recipe=recipe, encode=encode):
            style = getattr(recipe, part)
            if part == "examples":
                changes = {"regression": replace(style.regression, **changes)}
            style = replace(style, **changes)
            with patch.object(recipes, name, replace(recipe, **{part: style})):
                classifier, test = data.classifier(), encode(tuple(data.items))
                before = data.accuracy(classifier.predict(test))
                return data.accuracy(teach(classifier, data, encode).predict(test)) - before

        settings = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
        choose(f"{kind} {part}", sets, settings, measure)


def examples(request):
    """the examples' style: points gained with 4 a class"""

    def teach(classifier, data, encode):
        items, labels = data.examples(4)
        return classifier.fit(encode(tuple(items)), labels)

    grid = {"freedom": (10, 24), "pull": (0, 5, 8), "leaning": (1, 12)}
    _styles(request, "examples", grid, teach, lambda data: min(map(len, data.spare.values())) >= 4)


def adapting(request):
    """adapting's style: points gained"""

    def teach(classifier, data, encode):
        return classifier.adapt(encode(tuple(data.unlabelled)))

    _styles(request, "adapting", {"kept": (0.5, 0.8), "pull": (7, 10)}, teach, bool)


def familiarity(request):
    """the image recipe's weights, with every other class taken away: AUROC and balanced accuracy"""
    features, members = [], []
    for data in request.sets("image"):
        classifier = data.classifier(data.classes[::2])
        similarity = classifier.vector_scorer(classifier.learnt_).basis
        points = classifier.embed(data.items)
        logits, rival = similarity.logits(points), similarity.rival(points)
        features.append(similarity.signs(points, logits, rival))
        members.append(np.isin(data.truth, data.classes[::2]))

    def fit(left_out):
        x, y = (
            np.concatenate([a for i, a in enumerate(part) if i != left_out])
            for part in (features, members)
        )
        return LogisticRegression(C=100, class_weight="balanced", solver="newton-cholesky").fit(
            x, y
        )

    odds = [fit(i).decision_function(x) for i, x in enumerate(features)]
    report(
        "left out",
        auroc=100 * np.mean([roc_auc_score(y, z) for y, z in zip(members, odds, strict=True)]),
        accuracy=100
        * np.mean([balanced_accuracy_score(y, z > 0) for y, z in zip(members, odds, strict=True)]),
    )
    final = fit(None)
    report(
        "all sets",
        **dict(zip(SIGNS, final.coef_[0], strict=True)),
        bias=final.intercept_[0],
    )


def words(request):
    """write the default image model's vectors of the lists in scoring/words, and names' axes"""
    from timm.data import ImageNetInfo

    encoder = next(request.sets("image")).classifier().encoder
    for kind in ("things", "traits", "voids"):
        vectors = vocabulary.embedded(encoder, kind, vocabulary.words(kind))
        np.save(vocabulary.shipped(encoder, kind), vectors.astype(np.float16))

    # A fifth of ImageNet-12k's class names, less ImageNet-1k's, which are a benchmark set's.
    wide, benchmark = ImageNetInfo("imagenet-12k"), ImageNetInfo("imagenet-1k").label_names()
    described = map(wide.label_name_to_description, set(wide.label_names()) - set(benchmark))
    names = sorted({each.split(",")[0].lower() for each in described})[::5]
    vectors = unit(encoder.captions(names))
    _, lengths, axes = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    scaled = (lengths[:, None] * axes)[:AXES] / np.sqrt(len(names))
    np.save(vocabulary.shipped(encoder, "axes"), scaled.astype(np.float16))


if __name__ == "__main__":
    remember_verdicts()
    main(__doc__, judges, examples, adapting, familiarity, words)
