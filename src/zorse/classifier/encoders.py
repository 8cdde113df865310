"""The encoder that a list of models makes."""

from collections.abc import Sequence
from typing import Any

from zorse import runtime
from zorse.encoders import image, text
from zorse.encoders.catalogue import SHORT_NAMES
from zorse.encoders.model import Model, resolve

DEFAULTS = {"text": "english", "image": "siglip"}


def models_named(model: Any, kind: str) -> list[Model]:
    """`model` is a name or folder, a list of them, or None for the kind's default."""
    given = model if isinstance(model, list | tuple) else [model or DEFAULTS[kind]]
    return [resolve(name) for one in given for name in SHORT_NAMES.get(str(one), [one])]


def kind_of(models: Sequence[Model]) -> str:
    return "image" if any(model.kind in ("image", "backbone") for model in models) else "text"


def encoder_for(models: Sequence[Model], device: str | None, exact: bool) -> Any:
    chosen = runtime.choose_device(device)
    if kind_of(models) == "image":
        return image.shared_encoder(models[0], chosen, exact)
    return text.shared_encoder(tuple(m for m in models if m.kind == "sentence"), chosen, exact)
