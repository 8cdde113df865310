"""What examples and unlabelled items add."""

from pathlib import Path

import numpy as np
from data import main, report
from sklearn.linear_model import LogisticRegression

SHOTS = (0, 1, 2, 4, 8, 16)


def shots(request):
    """accuracy by examples a class, beside logistic regression on the same vectors; shots.svg"""
    import matplotlib.pyplot as plt

    figure, panels = plt.subplots(
        1, len(request.kinds), figsize=(8, 3), layout="constrained", squeeze=False
    )
    for kind, panel in zip(request.kinds, panels[0], strict=True):
        curves = []
        for data in request.sets(kind):
            if min(map(len, data.spare.values())) >= max(SHOTS):
                curves.append(_curves(data))
                report(data.name, zorse=curves[-1][0].round(1), regression=curves[-1][1].round(1))
        ours, theirs = np.mean(curves, 0)
        report(f"{kind} mean", zorse=ours.round(1), regression=theirs.round(1))
        panel.plot(list(map(str, SHOTS)), ours, "o-", label="zorse")
        panel.plot(list(map(str, SHOTS)), theirs, "s--", label="logistic regression")
        metric = "macro-F1" if kind == "text" else "accuracy"
        panel.set(title=f"{len(curves)} {kind} sets", xlabel="examples a class", ylabel=metric)
        panel.legend()
    figure.savefig(Path("shots.svg"), metadata={"Date": None})


def _curves(data):
    classifier = data.classifier()
    test = classifier.encode(data.items)
    ours, theirs = [], [np.nan]
    for count in SHOTS:
        items, labels = data.examples(count)
        encoded = classifier.encode(items)
        ours.append(data.accuracy(classifier.fit(encoded, labels).predict(test)))
        if count:
            regression = LogisticRegression(C=100, max_iter=300).fit(encoded.vectors, labels)
            theirs.append(data.accuracy(regression.predict(test.vectors)))
    return np.array([ours, theirs])


def half_seen(request):
    """seen, unseen and harmonic-mean accuracy, before and after 4 examples of every other class"""
    for data in request.sets():
        seen = data.classes[::2]
        if min(len(data.spare[name]) for name in seen) < 4:
            continue
        classifier, figures = data.classifier(), {}
        test = classifier.encode(data.items)
        for stage, count in (("before", 0), ("after", 4)):
            right = classifier.fit(*data.examples(count, seen)).predict(test) == data.truth
            by_class = {name: 100 * right[data.truth == name].mean() for name in set(data.truth)}
            s, u = (
                np.mean([v for c, v in by_class.items() if (c in seen) == side])
                for side in (True, False)
            )
            figures[stage] = np.round([s, u, 2 * s * u / (s + u)], 1)
        report(data.name, **figures)


def awkward_samples(truth, seed):
    """Rows to adapt on, and each row's weight in a test drawn as they were."""
    random = np.random.default_rng(seed)
    common = truth == random.choice(truth)
    rest = random.choice(np.flatnonzero(~common), max(1, common.sum() // 9))
    classes = np.unique(truth)
    present = np.isin(truth, random.choice(classes, max(1, len(classes) // 5), replace=False))
    return {
        "one_class": (
            [*np.flatnonzero(common), *rest],
            np.where(common, 0.9 / common.sum(), 0.1 / (~common).sum()),
        ),
        "absent": (np.flatnonzero(present), present),
        "twenty": (random.choice(len(truth), 20, replace=False), None),
    }


def awkward_adapting(request):
    """points gained with 90% of items in one class, most classes absent, or 20 items; 3 seeds"""
    for data in request.sets():
        classifier, gains = data.classifier(), {}
        test = classifier.encode(data.items)
        before = classifier.predict(test) == data.truth
        for seed in range(3):
            for case, (chosen, weights) in awkward_samples(data.truth, seed).items():
                after = classifier.adapt(test[chosen]).predict(test) == data.truth
                gains.setdefault(case, []).append(
                    100 * np.average(1.0 * after - before, weights=weights)
                )
        report(data.name, **{case: np.mean(own) for case, own in gains.items()})


if __name__ == "__main__":
    main(__doc__, shots, half_seen, awkward_adapting)
