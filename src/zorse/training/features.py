"""Training items as features, which are cached so that a second method finds them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from zorse.encoders import store
from zorse.encoders.choosing import encoder_for
from zorse.encoders.encoded import Encoded
from zorse.encoders.model import Model
from zorse.encoders.signature import signature
from zorse.fingerprints import digest


def features(
    kind: str, items: Sequence[Any], models: Sequence[Model], device: str | None, exact: bool
) -> Encoded:
    """Items that cannot be read are noted in `errors`."""
    encoder = encoder_for(models, device, exact)
    if any(isinstance(item, Encoded) for item in items):
        parts = [item if isinstance(item, Encoded) else encoder.encode([item]) for item in items]
        return Encoded.join(parts).made_by(encoder.identity)

    keys = [signature(kind, item) for item in items]
    by_key, errors = dict(zip(keys, items, strict=True)), {}

    def embed(new: Sequence[str]) -> np.ndarray:
        encoded: Encoded = encoder.encode([by_key[key] for key in new])
        errors.update({new[row]: error for row, error in encoded.errors.items()})
        return encoded.vectors

    vectors = store.FEATURES.vectors(digest(encoder.identity, exact), embed, keys)
    failed = {row: errors[key] for row, key in enumerate(keys) if key in errors}
    return Encoded(vectors, encoder.identity, errors=failed)
