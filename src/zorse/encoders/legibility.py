"""How much of a text an English model can read."""

import re
from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

UNREAD, READ = 0.3, 0.55  # shares of known letters; English is above 0.55, German near 0.2
DOUBT = 8  # letters of credit, so that a few words of jargon are not taken for another language

_ADDRESS = re.compile(r"(?<!\S)[^\s@#/\\_]*[@#/\\_][!-~]*")
_WORD = re.compile(r"[^\W\d_]+")


def _known(word: str, pieces: list[int]) -> float:
    if len(pieces) > 1:
        return 0.5 if len(pieces) == 2 and len(word) > 7 else 0
    # The vocabulary runs from common words to rare. Rare short ones are "der", "una" and "est".
    return float(len(word) > 4 or pieces[0] < (9000 if len(word) == 4 else 4000))


def legibility(texts: Sequence[str], tokenizer: Tokenizer) -> np.ndarray:
    """From 0 to 1, by the share of letters in words that the vocabulary holds nearly whole."""
    split = [_WORD.findall(_ADDRESS.sub(" ", text)) for text in texts]
    latin = list({word for words in split for word in words if word.isascii()})
    pieces = tokenizer.encode_batch_fast(latin, add_special_tokens=False)
    known = {word: _known(word, own.ids) for word, own in zip(latin, pieces, strict=True)}

    def share(words: list[str]) -> float:
        credit = DOUBT if not words or any(word.isascii() for word in words) else 0
        read = sum(len(word) * known.get(word, 0) for word in words)
        return (read + credit) / (sum(map(len, words)) + credit)

    return np.interp([share(words) for words in split], [UNREAD, READ], [0.0, 1.0])
