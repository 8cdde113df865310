"""Whether explanations name what really decided an answer."""

import numpy as np
from data import load, main, report

from zorse.classes import files
from zorse.classes.wording import spoken
from zorse.explain.image import hidden


def _text_without(text, explanation, random):
    """The text less its named passages, and less as many words from a random place."""
    named = text
    for clue in explanation.evidence:
        named = named.replace(clue.text, "", 1)
    words = text.split()
    count = len(words) - len(named.split())
    start = random.integers(len(words) - count + 1)
    return [named, " ".join(words[:start] + words[start + count :])]


def _image_without(path, explanation, random):
    """The image less its hottest quarter, and less the same shape shifted at random."""
    hot = explanation.heat >= np.quantile(explanation.heat, 0.75)
    moved = np.roll(hot, random.integers(1, len(hot), 2), (0, 1))
    return [hidden(explanation.picture, cells) for cells in (hot, moved)]


def removal(request):
    """the fall in the best class's probability without the evidence, and without a random part"""
    random = np.random.default_rng(0)
    for data in request.sets():
        classifier, falls = data.classifier(), []
        without = _text_without if data.kind == "text" else _image_without
        for item in data.items[:: len(data.items) // 10][:10]:
            explanation = classifier.explain(item)
            answer = explanation.prediction
            if answer.status != "unknown":
                after = classifier.classify(without(item, explanation, random))
                falls.append([answer.score - other.scores[answer.label] for other in after])
        named, chance = np.mean(falls, 0)
        report(data.name, items=len(falls), named=named, random=chance)


def attributes(request):
    """cub_subset: the share of named attributes that most annotators gave the true species"""
    data = load(request.root, "image", "cub_subset")
    known = {
        spoken(species.name): {spoken(trait): share for trait, share in species.attributes.items()}
        for species in files.read(data.folder / "attributes.csv")
    }
    classifier, vocabulary = data.classifier(), list(known[data.classes[0]])
    named = [
        [clue.text for clue in classifier.explain(photo, vocabulary).evidence]
        for photo in classifier.encode(data.items)
    ]

    def agreement(species):
        return 100 * np.mean(
            [known[s][t] > 50 for s, own in zip(species, named, strict=True) for t in own]
        )

    chance = 100 * np.mean([share > 50 for traits in known.values() for share in traits.values()])
    shuffled = agreement(np.random.default_rng(0).permutation(data.truth))
    report(data.name, named=agreement(data.truth), for_another_photo=shuffled, any_attribute=chance)


if __name__ == "__main__":
    main(__doc__, removal, attributes)
