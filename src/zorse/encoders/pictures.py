"""Any image that people have, as the upright RGB picture that they see."""

import base64
import io
import os
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from zorse.errors import ZorseError

MOST_PIXELS = 250_000_000  # above any phone's sensor
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "HEIF")
SUFFIXES = frozenset({
    ".jpg", ".jpeg", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".avif", ".heic",
    ".heif", ".hif",
})  # fmt: skip


@dataclass(frozen=True)
class Crop:
    """A part of an image: left, top, right and bottom, in pixels of the upright picture."""

    image: Any
    box: tuple[float, float, float, float]


@cache
def _prepare_pillow() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener()
    if Image.MAX_IMAGE_PIXELS:
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MOST_PIXELS)


def read(item: Any, at_least: int | None = None) -> Image.Image:
    """A path, bytes, a PIL image, an array or a Crop. A JPEG may shrink to sides `at_least`."""
    if isinstance(item, Crop):
        return _crop(read(item.image), item.box)
    try:
        if isinstance(item, str | os.PathLike | bytes | bytearray):
            return _decode(
                io.BytesIO(item) if isinstance(item, bytes | bytearray) else item, at_least
            )
        if isinstance(item, Image.Image):
            return _flatten(ImageOps.exif_transpose(item))
        if hasattr(item, "__array__"):
            return _flatten(_from_array(np.asarray(item)))
    except UnidentifiedImageError:
        raise ZorseError("not an image in a format that zorse reads") from None
    except Exception as error:  # each decoder has errors of its own
        raise ZorseError(getattr(error, "strerror", None) or str(error)) from error
    raise ZorseError(
        f"an image is a path, bytes, a PIL image or an array, not {type(item).__name__}"
    )


def from_base64(text: str) -> bytes:
    """An image's bytes from base64 or from a data: address."""
    encoded = text.partition(",")[2] if text.startswith("data:") else text
    try:
        return base64.b64decode("".join(encoded.split()), validate=True)
    except ValueError:
        raise ZorseError("an image is sent as base64, never as a path or a URL") from None


def _decode(source: Any, at_least: int | None) -> Image.Image:
    _prepare_pillow()
    with Image.open(source, formats=FORMATS) as image:
        if image.width * image.height > MOST_PIXELS:
            raise ValueError(f"{image.width} x {image.height} is over {MOST_PIXELS:,} pixels")
        if at_least and image.format in ("JPEG", "MPO"):
            image.draft(None, (at_least, at_least))
        ImageOps.exif_transpose(image, in_place=True)
        return _flatten(image)


def _from_array(array: np.ndarray) -> Image.Image:
    if array.ndim == 3 and array.shape[2] > 4:
        array = array.transpose(1, 2, 0)  # channels first, as PyTorch has them
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim not in (2, 3) or array.shape[2:] > (4,) or not array.size:
        raise ValueError(f"an image array is (height, width[, channels]), not {array.shape}")
    return Image.fromarray(_bytes(array))


def _bytes(array: np.ndarray) -> np.ndarray:
    if array.dtype == np.uint8:
        return array
    low, high = array.min(), array.max()
    if not 0 <= low <= high <= 65535:
        raise ValueError(f"pixel values run from {low} to {high}, not from 0 to 1, 255 or 65535")
    if array.dtype.kind in "fb" and high <= 1:
        white = 1
    else:
        white = 65535 if high > 255 or (array.dtype.kind, array.itemsize) == ("u", 2) else 255
    return np.asarray(np.rint(array * np.float32(255 / white)), np.uint8)


def _flatten(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to white
        image = Image.fromarray(_bytes(np.asarray(image)))
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return image.convert("RGB")


def _crop(image: Image.Image, box: tuple[float, float, float, float]) -> Image.Image:
    left, top, right, bottom = np.clip(box, 0, image.size * 2).round().tolist()
    if not (left < right and top < bottom):
        raise ZorseError(f"the box {box} holds no part of the {image.width} x {image.height} image")
    return image.crop((left, top, right, bottom))


def square(image: Image.Image, size: int, short_side: int | None, resample: int) -> np.ndarray:
    """Squashed to `size`, or scaled to `short_side` and cut to `size` about the centre."""
    if short_side is None:
        return np.asarray(image.resize((size, size), resample))
    # One resize of the part that is kept: scaling a long strip first would take gigabytes.
    sides = np.array(image.size)
    scaled = sides * short_side // sides.min()
    start = (scaled - size) // 2
    left, top, right, bottom = (
        np.concatenate([start, start + size]) * np.tile(sides, 2) / np.tile(scaled, 2)
    )
    return np.asarray(image.resize((size, size), resample, (left, top, right, bottom)))


def thumbnail(item: Any, side: int = 240) -> bytes:
    """A small JPEG, which any browser shows."""
    image, file = read(item, side), io.BytesIO()
    image.thumbnail((side, side))
    image.save(file, "JPEG", quality=82)
    return file.getvalue()
