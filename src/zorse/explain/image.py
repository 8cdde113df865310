"""Which words an image matches, and which of its parts decided its class."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from PIL import Image

from zorse.classes import Class
from zorse.classes.wording import spoken
from zorse.encoders import pictures
from zorse.encoders.encoded import Encoded
from zorse.encoders.image import ImageEncoder
from zorse.explain.explanation import (
    MOST_CLUES,
    Clue,
    Decide,
    Explanation,
    listed,
    lone,
    nearest,
    strongest,
    terms,
)
from zorse.scoring.vectors import VectorScorer

GRID, WINDOW = 6, 2  # cells a side, and the side of the square that is hidden at a time
PICTURE_SIDE = 1024
SHORTLIST = 10  # the traits that an image is taken to show


def hidden(picture: Image.Image, cells: np.ndarray) -> Image.Image:
    """The picture with the marked cells of the grid painted grey."""
    mask = Image.fromarray(cells).resize(picture.size, Image.Resampling.NEAREST)
    return Image.composite(Image.new("RGB", picture.size, "grey"), picture, mask)


def _heat(picture: Image.Image, scorer: VectorScorer, column: int) -> np.ndarray:
    corners = list(product(range(GRID - WINDOW + 1), repeat=2))
    windows = np.zeros((len(corners), GRID, GRID), bool)
    for window, (top, left) in zip(windows, corners, strict=True):
        window[top : top + WINDOW, left : left + WINDOW] = True
    views = scorer.basis.encoder.encode([picture, *(hidden(picture, w) for w in windows)])
    logits = scorer(views).logits[:, column]
    return np.asarray(np.tensordot(logits[0] - logits[1:], windows, 1) / windows.sum(0))


def _one_for_each_part(traits: Sequence[str], matches: np.ndarray) -> list[Clue]:
    """Not both "a long beak" and "a short beak"."""
    parts: dict[str, Clue] = {}
    for clue in strongest(traits, matches, len(traits)):
        parts.setdefault(clue.text.split()[-1], clue)
    return list(parts.values())[:MOST_CLUES]


def explain(
    item: Any,
    decide: Decide,
    scorer: VectorScorer,
    encoder: ImageEncoder,
    classes: Sequence[Class],
    vocabulary: Sequence[str] | None,
) -> Explanation:
    encoded = lone(item, encoder)
    decisions, point = decide(encoded), encoded.vectors[0]
    (prediction,) = decisions
    best, *others = decisions.ranking(2)[0]

    attributes = sorted({spoken(trait) for each in classes for trait in each.attributes})
    own = (attributes or None) if vocabulary is None else vocabulary
    words, vectors = terms(encoder, "traits", own)
    matches = vectors @ point
    evidence = _one_for_each_part(words, matches) if own is None else strongest(words, matches)
    shows = listed([clue.text for clue in evidence])
    why_not = None
    if prediction.status == "unknown":
        general = (terms(encoder, kind, None) for kind in ("things", "voids"))
        likeliest = (strongest(things, rivals @ point, 1)[0] for things, rivals in general)
        thing = max(likeliest, key=lambda clue: clue.weight)
        sentence = f"None of these. It looks most like: {thing.text}. It shows {shows}. "
        sentence += nearest(prediction)
    else:
        reasons = [f"it shows {shows}"]
        if descriptions := classes[best].descriptions:
            fits = encoder.phrases([[description] for description in descriptions]) @ point
            evidence = strongest(descriptions, fits, 1) + evidence
            reasons.insert(0, f'it best fits the description "{evidence[0].text}"')
        if scorer.lesson and prediction.status == "seen":
            closeness = scorer.lesson.prototypes[list(scorer.lesson.seen).index(best)] @ point
            reasons.insert(0, f"its cosine with that class's examples is {closeness:.2f}")
        sentence = f"{classes[best].name} ({prediction.score:.2f}): {'; '.join(reasons)}."
        for second in others:
            leaning = vectors @ np.subtract(*scorer.basis.class_vectors[[best, second]])
            shown = np.argsort(-matches)[:SHORTLIST]
            telling = shown[leaning[shown].argmax()]
            reason = (
                f"the sign of {words[telling]} suits it less"
                if leaning[telling] > 0
                else "the image as a whole suits it less"
            )
            why_not = (
                f"Not {classes[second].name} ({decisions.probabilities[0, second]:.2f}): {reason}."
            )

    return pictured(Explanation(prediction, sentence, evidence, why_not), item, scorer, best)


def pictured(explanation: Explanation, item: Any, scorer: VectorScorer, column: int) -> Explanation:
    """With the means to draw a heat map for a class."""
    if isinstance(item, Encoded):  # its pixels are gone
        return explanation
    picture = pictures.read(item, PICTURE_SIDE)
    picture.thumbnail((PICTURE_SIDE, PICTURE_SIDE))
    heat = partial(_heat, picture, scorer, column)
    return replace(explanation, picture=picture, measure_heat=heat)
