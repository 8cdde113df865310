"""A network that reads texts, or pairs of texts."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise
from operator import attrgetter
from threading import Lock

import numpy as np
from tokenizers import Tokenizer

from zorse import runtime, threads
from zorse.encoders.model import Model
from zorse.encoders.samples import PAIRS, SENTENCES

Texts = Sequence[str] | Sequence[tuple[str, str]]


def _tokenizer(model: Model) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(model.tokenizer_file))
    tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is only text
    tokenizer.enable_truncation(model.facts["longest"])
    tokenizer.no_padding()
    if model.facts.get("fixed_length"):
        tokenizer.enable_padding(pad_id=model.facts["pad"], length=model.facts["longest"])
    return tokenizer


class TextNetwork:
    """Its tokenizer and weights are loaded on first use, or by `load_together`."""

    def __init__(self, model: Model, part: str, device: str, exact: bool) -> None:
        self.model, self.device = model, device
        samples = PAIRS if part == "entailment" else SENTENCES[: len(PAIRS)]
        padding = runtime.Padding((model.facts["pad"], 0, 0), model.facts["longest"])
        self.blueprint = model.blueprint(part, exact, lambda: self.rows(samples), padding)
        # Not cached_property: in Python 3.11 all instances share its lock, and would load in turn.
        self._locks = Lock(), Lock()
        self._tokenizer: Tokenizer | None = None
        self._network: runtime.Network | None = None

    @property
    def tokenizer(self) -> Tokenizer:
        with self._locks[0]:
            self._tokenizer = self._tokenizer or _tokenizer(self.model)
            return self._tokenizer

    @property
    def network(self) -> runtime.Network:
        with self._locks[1]:
            self._network = self._network or runtime.load(self.blueprint, self.device)
            return self._network

    def rows(self, texts: Texts) -> list[runtime.Row]:
        encodings = self.tokenizer.encode_batch_fast(list(texts))
        ends = np.cumsum([0, *map(len, encodings)]).tolist()
        ids, mask, segments = (
            np.fromiter(chain.from_iterable(map(attrgetter(name), encodings)), np.int64, ends[-1])
            for name in ("ids", "attention_mask", "type_ids")
        )
        return [(ids[a:b], mask[a:b], segments[a:b]) for a, b in pairwise(ends)]

    def __call__(self, texts: Texts) -> np.ndarray:
        """A row of outputs for each text. Texts of like length share a batch."""
        rows = self.rows(texts)
        order = np.argsort([-len(row[0]) for row in rows], kind="stable")
        outputs = np.stack(list(self.network.run((rows[index] for index in order), len(rows))))
        return outputs[np.argsort(order)]


def load_together(networks: Sequence[TextNetwork]) -> None:
    """Export one by one, since each takes gigabytes; then load on every core."""
    for each in networks:
        runtime.prepare(each.blueprint, each.device)
    jobs = [(each, part) for part in ("network", "tokenizer") for each in reversed(networks)]
    workers = threads.count() if all(each.device == "cpu" for each in networks) else 1
    list(threads.ahead(lambda job: getattr(*job), jobs, workers, lead=len(jobs)))


shared_network = lru_cache(maxsize=16)(TextNetwork)  # classifiers of one model load it once
