"""Which passages decided a text: each is left out in turn, and the text is scored again."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from zorse.encoders.legibility import Legibility
from zorse.encoders.text import TextEncoder
from zorse.explain.explanation import Decide, Explanation, listed, lone, nearest, strongest, terms

MOST_SPANS = 12
_BREAKS = (  # the first that gives enough spans is used
    re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])"),
    re.compile(r"(?<=[.!?,;:])\s+|(?<=[。！？，、\n])"),
    re.compile(r"\s+|(?<=[\u3040-\u9fff])"),
)


def spans(text: str) -> list[tuple[int, int]]:
    """Sentences; in a shorter text, clauses or words. Neighbours join if there are too many."""
    for pattern in _BREAKS:
        cuts = sorted({0, len(text), *(found.end() for found in pattern.finditer(text))})
        if len(cuts) > 4:
            break
    chosen = np.linspace(0, len(cuts) - 1, min(len(cuts), MOST_SPANS + 1)).round().astype(int)
    return [(cuts[a], cuts[b]) for a, b in pairwise(chosen) if text[cuts[a] : cuts[b]].strip()]


def _quoted(passage: str) -> str:
    words = " ".join(passage.split())
    return f'"{words if len(words) <= 120 else words[:119] + "…"}"'


def explain(
    item: Any,
    decide: Decide,
    encoder: TextEncoder,
    legibility: Legibility,
    vocabulary: Sequence[str] | None,
) -> Explanation:
    encoded = lone(item, encoder)
    decisions, text = decide(encoded), "".join(encoded.texts or ()).strip()
    (prediction,) = decisions
    if not text:
        return Explanation(prediction, "The text is blank.", [])
    if prediction.status == "unknown":
        if legibility([text])[0] < 0.5:
            return Explanation(
                prediction,
                'None of these: it does not read as English. Try the model "multilingual".',
                [],
            )
        if not encoder.models:
            return Explanation(prediction, f"None of these. {nearest(prediction)}", [])
        words, vectors = terms(encoder, "topics", vocabulary)
        topics = strongest(words, vectors @ encoder.space(encoded.vectors)[0], 2)
        about = listed([clue.text for clue in topics])
        return Explanation(
            prediction,
            f"None of these; it seems to be about {about}. {nearest(prediction)}",
            topics,
        )

    places = spans(text)
    parts = [text[start:end].strip() for start, end in places]
    without = decide(encoder.encode([text[:start] + text[end:] for start, end in places]))
    chances = np.vstack([decisions.probabilities, without.probabilities]).clip(1e-9, 1 - 1e-9)
    log_odds = np.log(chances / (1 - chances))
    losses = log_odds[0] - log_odds[1:]
    best, *others = decisions.ranking(2)[0]

    clues = strongest(parts, losses[:, best])
    evidence = [clue for clue in clues if clue.weight > 0 and clue.weight >= clues[0].weight / 3]
    reason = (
        f"because of {listed([_quoted(clue.text) for clue in evidence])}"
        if evidence
        else "from the text as a whole"
    )
    sentence = f"{decisions.classes[best]} ({prediction.score:.2f}), {reason}."
    why_not = None
    for second in others:
        (against,) = strongest(parts, -losses[:, second], 1)
        reason = (
            f"{_quoted(against.text)} speaks against it"
            if against.weight > 0
            else "no part of the text favours it"
        )
        why_not = f"Not {decisions.classes[second]} ({chances[0, second]:.2f}): {reason}."
    return Explanation(prediction, sentence, evidence, why_not)
