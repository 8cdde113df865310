"""A network that reads texts, or pairs of texts."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from tokenizers import Tokenizer

from zorse import runtime
from zorse.encoders.model import Model
from zorse.encoders.samples import PAIRS, SENTENCES

Texts = Sequence[str] | Sequence[tuple[str, str]]


class TextNetwork:
    """Its tokenizer and weights are loaded when a text first needs them."""

    def __init__(self, model: Model, part: str, device: str, exact: bool) -> None:
        self.model, self._device = model, device
        samples = PAIRS if part == "entailment" else SENTENCES[: len(PAIRS)]
        padding = (model.facts["pad"], 0, 0)
        self.blueprint = model.blueprint(part, exact, lambda: self.rows(samples), padding)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        facts = self.model.facts
        tokenizer = Tokenizer.from_file(str(self.model.tokenizer_file))
        tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is only text
        tokenizer.enable_truncation(facts["longest"])
        tokenizer.no_padding()
        if facts.get("fixed_length"):
            tokenizer.enable_padding(pad_id=facts["pad"], length=facts["longest"])
        return tokenizer

    @cached_property
    def network(self) -> runtime.Network:
        return runtime.load(self.blueprint, self._device)

    def rows(self, texts: Texts) -> list[runtime.Row]:
        encodings = self.tokenizer.encode_batch_fast(list(texts))
        return [
            (np.array(e.ids), np.array(e.attention_mask), np.array(e.type_ids)) for e in encodings
        ]

    def __call__(self, texts: Texts) -> np.ndarray:
        """A row of outputs for each text. Texts of like length share a batch."""
        rows = self.rows(texts)
        order = np.argsort([-len(row[0]) for row in rows], kind="stable")
        outputs = np.stack(list(self.network.run(rows[index] for index in order)))
        return outputs[np.argsort(order)]


shared_network = lru_cache(maxsize=16)(TextNetwork)  # classifiers of one model load it once
