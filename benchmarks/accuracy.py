"""How right zorse is by name: against exact=True, and on long, foreign and strange items."""

import numpy as np
from data import load, main, report, rows
from sklearn.metrics import roc_auc_score

import zorse

OUTSIDERS = {"text": ("snips", "sst2"), "image": ("cub_subset", "food101")}


def by_name(request):
    """accuracy and expected calibration error, in points"""
    for data in request.sets():
        answers = list(data.classifier().classify(data.items))
        labels, scores = np.array([a.label for a in answers]), np.array([a.score for a in answers])
        fifths = np.array_split(np.argsort(scores), 5)
        error = np.mean([abs((scores - (labels == data.truth))[fifth].mean()) for fifth in fifths])
        report(data.name, accuracy=data.accuracy(labels), calibration=100 * error)


def exact(request):
    """accuracy by default and with exact=True, which costs two passes a text and class"""
    for data in request.sets():
        items = data.items[: 400 // len(data.classes)] if data.kind == "text" else data.items
        quick, full = (data.classifier(exact=way).predict(items) for way in (False, True))
        report(
            data.name,
            items=len(items),
            default=data.accuracy(quick),
            exact=data.accuracy(full),
            agree=100 * np.mean(quick == full),
        )


def long_texts(request):
    """imdb; and a news item after 2,000 tokens of filler, beside the same item alone"""
    reviews = load(request.root, "text", "imdb")
    report(
        "imdb",
        items=60,
        accuracy=reviews.accuracy(reviews.classifier().predict(reviews.items[:60])),
    )
    news = load(request.root, "text", "ag_news")
    classifier, filler = (
        news.classifier(),
        " ".join(load(request.root, "text", "snips").items[:260]),
    )
    items = news.items[:16]
    alone, buried = (
        classifier.predict([start + item for item in items]) for start in ("", filler + ".\n")
    )
    right = [100 * np.mean(found == news.truth[: len(items)]) for found in (alone, buried)]
    report("evidence at the end", filler_words=len(filler.split()), alone=right[0], buried=right[1])


def languages(request):
    """sib200: accuracy, and the share of scores above 0.7, by default and with "multilingual" """
    for language in ("en", "de", "zh", "ar", "sw"):
        data = load(request.root, "text", f"sib200_{language}")
        for model in ("english", "multilingual"):
            answers = list(data.classifier(model=model).classify(data.items))
            report(
                f"{language} {model}",
                accuracy=data.accuracy([answer.label for answer in answers]),
                confident=100 * np.mean([answer.score > 0.7 for answer in answers]),
                unknown=_unknown(answers),
            )


def _unknown(answers):
    return 100 * np.mean([answer.status == "unknown" for answer in answers])


def strangers(request):
    """the share with status "unknown" by default: of members, blanks or noise, and other sets"""
    random = np.random.default_rng(0)
    frames = [np.full((64, 64, 3), level, np.uint8) for level in (0, 128, 255)]
    frames += [random.integers(0, 256, (side, side, 3), np.uint8) for side in (32, 224, 512)]
    letters = list("abcdefghijklmnopqrstuvwxyz     ")
    junk = {"image": frames, "text": ["".join(random.choice(letters, 50)) for _ in range(6)]}
    for data in request.sets():
        classifier = data.classifier()
        other = next(name for name in OUTSIDERS[data.kind] if name != data.name)
        report(
            data.name,
            members=_unknown(classifier.classify(data.items)),
            junk=_unknown(classifier.classify(junk[data.kind])),
            **{
                other: _unknown(
                    classifier.classify(load(request.root, data.kind, other).items[:30])
                )
            },
        )


def out_of_scope(request):
    """clinc150's own out-of-scope rows, with unknown=True"""
    data = load(request.root, "text", "clinc150")
    outside = [text for text, label in rows(data.folder / "test.csv") if not label][:150]
    answers = list(zorse.TextClassifier(data.classes, unknown=True).classify(data.items + outside))
    member = np.arange(len(answers)) < len(data.items)
    labelled = np.array([answer.label is not None for answer in answers])
    auroc = 100 * roc_auc_score(member, [answer.familiarity for answer in answers])
    report(
        data.name,
        auroc=auroc,
        kept=100 * labelled[member].mean(),
        refused=100 * (~labelled[~member]).mean(),
    )


if __name__ == "__main__":
    main(__doc__, by_name, exact, long_texts, languages, strangers, out_of_scope)
