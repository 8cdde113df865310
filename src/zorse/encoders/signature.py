"""Telling an item from every other, without encoding it."""

import hashlib
import os
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from zorse.encoders.encoded import Encoded
from zorse.encoders.pictures import Crop


def _marks(kind: str, item: Any) -> bytes:
    if isinstance(item, Encoded):
        return _marks(kind, item.vectors if item.texts is None else "".join(item.texts))
    if isinstance(item, Crop):
        return _marks(kind, item.image) + repr(item.box).encode()
    if kind == "image" and isinstance(item, str | os.PathLike):
        try:
            status = Path(item).stat()
        except (OSError, ValueError):
            return ascii(item).encode()
        return ascii((os.path.realpath(item), status.st_size, status.st_mtime_ns)).encode()
    if isinstance(item, Image.Image):
        item = np.asarray(item.convert("RGBA") if item.mode == "P" else item)
    if hasattr(item, "__array__"):
        pixels = np.asarray(item)
        return f"{pixels.shape} {pixels.dtype}".encode() + pixels.tobytes()
    if isinstance(item, bytes | bytearray):
        return bytes(item)
    return f"{type(item).__name__} {item}".encode(errors="surrogatepass")


def signature(kind: str, item: Any) -> str:
    """From a file's place, size and time of change; from anything else's content."""
    return hashlib.blake2b(_marks(kind, item), digest_size=16).hexdigest()
