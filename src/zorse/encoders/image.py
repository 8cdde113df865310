"""Images as vectors and, with CLIP or SigLIP, captions as vectors of the same space."""

import os
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from PIL import Image

from zorse import runtime
from zorse.directions import averaged, unit
from zorse.encoders import pictures, samples, store
from zorse.encoders.encoded import Encoded, identity_of
from zorse.encoders.model import Model
from zorse.encoders.tokens import TextNetwork, shared_network
from zorse.errors import ZorseError
from zorse.runtime import threads

GPU_CHUNK = 1024


class ImageEncoder:
    def __init__(self, model: Model, device: str, exact: bool) -> None:
        self.models, self.identity = [model], identity_of([model])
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
        facts = self._model.facts
        # A JPEG that is decoded small, but still twice the size needed, resizes alike.
        image: Image.Image = pictures.read(item, None if self._exact else 2 * facts["size"])
        return pictures.square(image, facts["size"], facts["short_side"], facts["resample"])

    def encode(self, items: Sequence[Any]) -> Encoded:
        errors: dict[int, str] = {}

        def decode(row: int) -> np.ndarray | None:
            item = items[row]
            try:
                if isinstance(item, ZorseError):
                    raise item
                return self.pixels(item)
            except ZorseError as error:
                errors[row] = (
                    f"{item}: {error}" if isinstance(item, str | os.PathLike) else str(error)
                )
                return None

        # A GPU's next batch is decoded whole while it works on this one.
        lead = 0 if self._device == "cpu" else GPU_CHUNK // 4
        decoded = threads.ahead(decode, range(len(items)), threads.count(), lead)
        outputs = list(self._network.run((pixels,) for pixels in decoded if pixels is not None))
        vectors = np.zeros((len(items), self._model.facts["dimensions"]), np.float32)
        if outputs:
            vectors[[row not in errors for row in range(len(items))]] = unit(np.stack(outputs))
        return Encoded(vectors, self.identity, errors=dict(sorted(errors.items())))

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
