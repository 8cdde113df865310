"""Sentence embedders, side by side as one vector, and entailment models."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from zorse import threads
from zorse.directions import averaged, unit
from zorse.encoders import store
from zorse.encoders.catalogue import RECORDS
from zorse.encoders.encoded import Encoded, identity_of
from zorse.encoders.legibility import legibility
from zorse.encoders.model import Model
from zorse.encoders.passages import passages
from zorse.encoders.samples import SENTENCES
from zorse.encoders.tokens import TextNetwork, shared_network
from zorse.errors import ZorseError

MOST_CHARACTERS = 10_000_000  # several long novels


def _text(item: Any) -> str:
    if isinstance(item, ZorseError):
        raise item
    if isinstance(item, str):
        if len(item) > MOST_CHARACTERS:
            raise ZorseError(f"the text is longer than {MOST_CHARACTERS:,} characters")
        return item.encode(errors="replace").decode()  # half a surrogate pair has no tokens
    if item is None or str(item) in ("nan", "<NA>"):  # an empty cell in a data frame
        return ""
    raise ZorseError(f"a text is a str, not {type(item).__name__}")


def _embed(network: TextNetwork, texts: Sequence[str]) -> np.ndarray:
    facts = network.model.facts
    cased = [text.lower() for text in texts] if facts["lower_case"] else texts
    return unit(network([facts["prefix"] + text for text in cased]))


class TextEncoder:
    """With no embedder, its vectors have no dimensions and only carry the texts along."""

    def __init__(self, models: Sequence[Model], device: str, exact: bool) -> None:
        self.models, self.identity = list(models), identity_of(models)
        self.chunk = 128 * threads.count() if device == "cpu" else 4096
        self.networks = [shared_network(model, "sentence", device, exact) for model in models]
        self._widths = [model.facts["dimensions"] for model in models]
        self.width = sum(self._widths)

    def _beside(self, blocks: Sequence[np.ndarray], count: int) -> np.ndarray:
        return unit(np.hstack([np.zeros((count, 0), np.float32), *map(unit, blocks)]))

    def encode(self, items: Sequence[Any]) -> Encoded:
        texts, errors = [""] * len(items), {}
        for row, item in enumerate(items):
            try:
                texts[row] = _text(item)
            except ZorseError as error:
                errors[row] = str(error)
        split = [passages(text) for text in texts]
        flat = [passage for parts in split for passage in parts]
        vectors, long = np.zeros((len(items), self.width), np.float32), {}
        if flat:
            embedded = self._beside([_embed(network, flat) for network in self.networks], len(flat))
            counts = np.array([len(parts) for parts in split])
            starts, filled = counts.cumsum() - counts, counts > 0
            vectors[filled] = unit(np.add.reduceat(embedded, starts[filled]))
            for row in np.flatnonzero(counts > 1).tolist():
                long[row] = embedded[starts[row] : starts[row] + counts[row]]
        return Encoded(vectors, self.identity, texts, long, errors, [{} for _ in texts])

    def _remembered(self, texts: Sequence[str]) -> np.ndarray:
        blocks = [
            store.PHRASES.vectors(n.blueprint.key, partial(_embed, n), texts) for n in self.networks
        ]
        return self._beside(blocks, len(texts))

    @cached_property
    def _centre(self) -> np.ndarray:
        return np.asarray(self._remembered(SENTENCES).mean(0))

    def space(self, vectors: np.ndarray) -> np.ndarray:
        # What all sentences share is taken out, which gives every embedder's cosines one scale.
        blocks = np.split(vectors - self._centre, np.cumsum(self._widths[:-1], dtype=int), axis=1)
        return self._beside(blocks, len(vectors))

    def phrases(self, groups: Sequence[Sequence[str]]) -> np.ndarray:
        return self.space(averaged(self._remembered, groups))

    def legibility(self, texts: Sequence[str], judge: "Judge | None" = None) -> np.ndarray:
        """From 0 to 1 for each text; 1 unless every embedder is known to read English alone."""
        records = [RECORDS.get(model.name) for model in self.models]
        if records and all(record and record.english_only for record in records):
            wider = judge.network.tokenizer if judge else None
            return legibility(texts, self.networks[0].tokenizer, wider)
        return np.ones(len(texts))


class Judge:
    """An entailment model."""

    def __init__(self, model: Model, device: str, exact: bool) -> None:
        self.model = model
        self.network = shared_network(model, "entailment", device, exact)

    def logits(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """For each (premise, hypothesis), the logits for entailment and against it."""
        return self.network(pairs)[:, self.model.facts["outputs"]]

    def log_odds(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        return -np.diff(self.logits(pairs))[:, 0]


shared_encoder = lru_cache(maxsize=8)(TextEncoder)
shared_judge = lru_cache(maxsize=8)(Judge)
