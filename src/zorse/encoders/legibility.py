"""How much of a text an English model can read."""

import re
from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

UNREAD, READ = 0.25, 0.55  # shares of known letters; English is above 0.55, German near 0.25
DOUBT = 10  # letters of credit, so that a few words of jargon are not taken for another language

_ADDRESS = re.compile(r"(?<!\S)[^\s@#/\\_]*[@#/\\_][!-~]*")
_WORD = re.compile(r"[^\W\d_]+")


def legibility(texts: Sequence[str], tokenizer: Tokenizer) -> np.ndarray:
    """From 0 to 1, by the share of letters in words that the vocabulary holds nearly whole."""
    split = [_WORD.findall(_ADDRESS.sub(" ", text)) for text in texts]
    latin = list({word for words in split for word in words if word.isascii()})
    pieces = tokenizer.encode_batch_fast(latin, add_special_tokens=False)
    known = {w for w, own in zip(latin, pieces, strict=True) if len(own) <= 1 + (len(w) > 7)}

    def share(words: list[str]) -> float:
        credit = DOUBT if not words or any(word.isascii() for word in words) else 0
        read = sum(len(word) for word in words if word in known)
        return (read + credit) / (sum(map(len, words)) + credit)

    return np.interp([share(words) for words in split], [UNREAD, READ], [0.0, 1.0])
