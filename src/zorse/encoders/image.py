"""Images as vectors and, with CLIP or SigLIP, captions as vectors of the same space."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from zorse import runtime, threads
from zorse.directions import averaged, unit
from zorse.encoders import pictures, samples, store
from zorse.encoders.encoded import Encoded, identity_of
from zorse.encoders.model import Model
from zorse.encoders.tokens import TextNetwork, shared_network
from zorse.errors import ZorseError

GPU_CHUNK, WORTH_PROCESSES = 4096, 512  # images


def _pixels(facts: dict[str, Any], exact: bool, item: Any) -> np.ndarray:
    # A JPEG that is decoded small, but still twice the size needed, resizes alike.
    image = pictures.read(item, None if exact else 2 * facts["size"])
    return pictures.square(image, facts["size"], facts["short_side"], facts["resample"])


def _pixels_or_error(facts: dict[str, Any], exact: bool, item: Any) -> np.ndarray | str:
    try:
        return str(item) if isinstance(item, ZorseError) else _pixels(facts, exact, item)
    except ZorseError as error:
        return f"{item}: {error}" if isinstance(item, str | os.PathLike) else str(error)


class ImageEncoder:
    def __init__(self, model: Model, device: str, exact: bool) -> None:
        self.models, self.identity = [model], identity_of([model])
        self.width = model.facts["dimensions"]
        self.chunk = 32 * threads.count() if device == "cpu" else GPU_CHUNK
        self._model, self._device, self._exact = model, device, exact
        self.blueprint = model.blueprint(
            "vision", exact, lambda: [(self.pixels(photo),) for photo in samples.photos()]
        )

    @cached_property
    def _network(self) -> runtime.Network:
        return runtime.load(self.blueprint, self._device)

    def pixels(self, item: Any) -> np.ndarray:
        """What the network sees of an item."""
        return _pixels(self._model.facts, self._exact, item)

    def _decoded(self, items: Sequence[Any]) -> Iterator[np.ndarray | str]:
        decode = partial(_pixels_or_error, self._model.facts, self._exact)
        if self._device == "cpu":
            return threads.ahead(decode, items, threads.count())
        # Threads share Python's lock, and decode a quarter of what a GPU can take.
        plain = all(isinstance(item, str | Path | bytes | ZorseError) for item in items)
        if plain and len(items) >= WORTH_PROCESSES:
            return threads.in_processes(decode, items)
        return threads.ahead(decode, items, threads.count(), WORTH_PROCESSES // 2)

    def encode(self, items: Sequence[Any]) -> Encoded:
        errors: dict[int, str] = {}

        def rows() -> Iterator[runtime.Row]:
            for row, decoded in enumerate(self._decoded(items)):
                if isinstance(decoded, str):
                    errors[row] = decoded
                else:
                    yield (decoded,)

        outputs = list(self._network.run(rows(), len(items))) if len(items) else []
        vectors = np.zeros((len(items), self.width), np.float32)
        if outputs:
            vectors[[row not in errors for row in range(len(items))]] = unit(np.stack(outputs))
        return Encoded(vectors, self.identity, errors=errors)

    def space(self, vectors: np.ndarray) -> np.ndarray:
        return vectors

    @property
    def captions(self) -> TextNetwork:
        return shared_network(self._model, "caption", self._device, self._exact)

    def phrases(self, groups: Sequence[Sequence[str]]) -> np.ndarray:
        captions = self.captions

        def embed(texts: Sequence[str]) -> np.ndarray:
            lower = [text.lower() for text in texts]  # as both families were trained
            return store.PHRASES.vectors(
                captions.blueprint.key, lambda new: unit(captions(new)), lower
            )

        return averaged(embed, groups)


shared_encoder = lru_cache(maxsize=4)(ImageEncoder)
