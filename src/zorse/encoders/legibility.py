"""How much of a text an English model can read."""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from tokenizers import Tokenizer

Legibility = Callable[[Sequence[str]], np.ndarray]

UNREAD, READ = 0.3, 0.55  # shares of known letters; English is above 0.55, German near 0.2
DOUBT = 8  # letters of credit, so that a few words of jargon are not taken for another language
JARGON = 7  # letters; shorter words in a wide vocabulary are too often those of other languages

_ADDRESS = re.compile(r"(?<!\S)[^\s@#/\\_]*[@#/\\_][!-~]*")
_CODE = re.compile(r"[A-Z]{2,4}|[A-Za-z][a-z]*+(?:[A-Z][a-z]{2,}+)++")  # "SSO" and "OAuth"
_WORD = re.compile(r"[^\W\d_]+")


def _known(word: str, pieces: list[int]) -> float:
    if len(pieces) > 1:
        return 0.5 if len(pieces) == 2 and len(word) > 7 else 0
    # The vocabulary runs from common words to rare. Rare short ones are "der", "una" and "est".
    return float(len(word) > 4 or pieces[0] < (9000 if len(word) == 4 else 4000))


def _pieces(words: list[str], tokenizer: Tokenizer) -> Iterator[tuple[str, list[int]]]:
    found = tokenizer.encode_batch_fast(words, add_special_tokens=False)
    return zip(words, (each.ids for each in found), strict=True)


def legibility(texts: Sequence[str], tokenizer: Tokenizer, wider: Tokenizer | None) -> np.ndarray:
    """From 0 to 1, by the share of letters in words that the vocabulary holds nearly whole.

    A `wider` vocabulary adds the long words of trades, such as "overdraft" and "Kubernetes".
    """
    split = [_WORD.findall(_ADDRESS.sub(" ", text)) for text in texts]
    latin = list({word for words in split for word in words if word.isascii()})
    known = {word: _known(word, pieces) for word, pieces in _pieces(latin, tokenizer)}
    if wider:
        rare = [word for word in latin if known[word] < 1 and len(word) >= JARGON]
        known |= {word: 1 for word, pieces in _pieces(rare, wider) if len(pieces) == 1}

    def share(words: list[str]) -> float:
        credit = DOUBT if not words or any(word.isascii() for word in words) else 0
        words = [word for word in words if known.get(word) == 1 or not _CODE.fullmatch(word)]
        read = sum(len(word) * known.get(word, 0) for word in words)
        return (read + credit) / (sum(map(len, words)) + credit)

    return np.interp(list(map(share, split)), [UNREAD, READ], [0.0, 1.0])
