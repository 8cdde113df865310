"""Class vectors from word2vec and GloVe files, which are streamed and never held whole."""

import gzip
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import numpy as np

from zorse.classes.wording import spoken
from zorse.errors import ZorseError

_BLOCK = 1 << 20


def _spellings(phrase: str) -> list[bytes]:
    """Best first. word2vec joins phrases with underscores, and tells capitals apart."""
    cased = (phrase, phrase.lower(), phrase.title(), phrase.upper())
    return [each.replace(" ", joint).encode() for each in cased for joint in "_-"]


def _text(file: IO[bytes], wanted: set[bytes]) -> Iterator[tuple[bytes, np.ndarray]]:
    for line in file:
        word, *numbers = line.removeprefix(b"\xef\xbb\xbf").split(None, 1) or [b""]
        # Neither the header, "3000000 300", nor GloVe's entries with spaces, such as "at home".
        if (
            word in wanted
            and numbers
            and re.match(rb"(?i)[-+]?([\d.]|nan\b|inf\b)\S*\s+\S", numbers[0])
        ):
            yield word, np.array(numbers[0].split(), np.float32)


def _binary(file: IO[bytes], wanted: set[bytes]) -> Iterator[tuple[bytes, np.ndarray]]:
    count, dimensions = map(int, file.readline(100).split())
    size, block, start = 4 * dimensions, b"", 0
    for _ in range(count):
        if len(block) - start < size + 1000:
            block, start = block[start:] + file.read(_BLOCK + size), 0
        space = block.index(b" ", start)
        if (word := block[start:space].lstrip(b"\n")) in wanted:
            yield word, np.frombuffer(block, "<f4", dimensions, space + 1).copy()
        start = space + 1 + size


def read(path: Path, names: Sequence[str]) -> list[np.ndarray]:
    """Each name's own vector, or else the mean of its words'."""
    words = {name: re.findall(r"[^\s,()/-]+", spoken(name)) or [name] for name in names}
    phrases = [phrase for name in names for phrase in (name, spoken(name), *words[name])]
    wanted = {spelling for phrase in phrases for spelling in _spellings(phrase)}
    suffixes = path.name.lower().split(".")[1:]
    try:
        with gzip.open(path) if "gz" in suffixes else path.open("rb") as file:
            reader = _binary if "bin" in suffixes else _text
            found = dict(reversed(list(reader(file, wanted))))  # type: ignore[arg-type]
    except (OSError, EOFError, ValueError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or "it is damaged, or not word2vec's or GloVe's"
        raise ZorseError(f"Cannot read word vectors from {path}: {reason}.") from error
    if len(sizes := {len(vector): word for word, vector in found.items()}) > 1:
        told = " and ".join(f"{size} for {word.decode()!r}" for size, word in sizes.items())
        raise ZorseError(f"{path} has vectors of different sizes: {told}.")

    def entry(*phrases: str) -> np.ndarray | None:
        return next((found[s] for p in phrases for s in _spellings(p) if s in found), None)

    def vector(name: str) -> np.ndarray:
        if (whole := entry(name, spoken(name))) is not None:
            return whole
        if missing := [word for word in words[name] if entry(word) is None]:
            raise ZorseError(f"{path} has no vector for {missing[0]!r}, of the class {name!r}.")
        return np.asarray(np.mean(np.array([entry(word) for word in words[name]]), 0))

    return [vector(name) for name in names]
