"""Items as a request holds them. None is ever taken for a path or a URL."""

import base64
import math
from typing import Any

import msgspec
import numpy as np

from zorse import Classifier, Encoded, ZorseError
from zorse.encoders import pictures
from zorse.encoders.passages import passages
from zorse.server import limits


class _Kept(msgspec.Struct, array_like=True):
    """An encoded item, which the client holds so that the server need keep nothing."""

    encoder: str
    vectors: bytes  # its own, then its passages'
    text: str | None
    verdicts: dict[str, float]


def kept(one: Encoded) -> str:
    vectors = np.vstack([one.vectors, *one.passages.values()], dtype="<f4").tobytes()
    content = _Kept(one.encoder, vectors, one.texts[0] if one.texts else None, one.heard()[0])
    return base64.b64encode(msgspec.msgpack.encode(content)).decode()


def _restored(classifier: Classifier, token: Any) -> Encoded:
    width = classifier.encoder.width
    try:
        content = msgspec.msgpack.decode(base64.b64decode(token), type=_Kept)
        parts = len(passages(_text(content.text or "")))
        rows = np.frombuffer(content.vectors, "<f4").reshape(1 + parts * (parts > 1), width)
        sound = all(math.isfinite(v) and abs(v) < 1e3 for v in content.verdicts.values())
        if not (sound and (np.abs(rows) <= 1.001).all()):
            raise ValueError
        if (content.text is None) != (classifier.kind == "image"):
            raise ValueError
    except (ValueError, TypeError, msgspec.DecodeError):
        raise ZorseError("`encoded` is not as this server gave it") from None
    texts, long = (
        None if content.text is None else [content.text],
        {0: rows[1:]} if parts > 1 else {},
    )
    encoded = Encoded(rows[:1], content.encoder, texts, long, verdicts=[content.verdicts])
    return encoded.made_by(classifier.encoder.identity)


def _text(text: str) -> str:
    if len(text) > limits.TEXT_CHARACTERS:
        raise ZorseError(f"the text is longer than {limits.TEXT_CHARACTERS:,} characters")
    return text


def item(classifier: Classifier, given: Any) -> Any:
    """A text, an image's bytes, an encoded item, or the error that stands in its place."""
    try:
        if isinstance(given, dict) and "encoded" in given:
            return _restored(classifier, given["encoded"])
        if not isinstance(given, str):
            raise ZorseError('an item is a string, or an object with "encoded"')
        return _text(given) if classifier.kind == "text" else pictures.from_base64(given)
    except ZorseError as error:
        return error
