"""The models that a user names, and the encoder that they make."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from zorse import runtime
from zorse.encoders import image, text
from zorse.encoders.catalogue import SHORT_NAMES
from zorse.encoders.model import Model, resolve

DEFAULTS = {"text": "english", "image": "siglip"}


def _spelt_out(name: Any) -> list[Any]:
    short = isinstance(name, str) and name in SHORT_NAMES and not Path(name, "config.json").exists()
    return SHORT_NAMES[name] if short else [name]


def models_named(model: Any, kind: str) -> list[Model]:
    """`model` is a name or folder, a list of them, or None for the kind's default."""
    given = model if isinstance(model, list | tuple) else [model]
    names = [name for one in given for name in _spelt_out(one)] if model else []
    return [resolve(name) for name in names or SHORT_NAMES[DEFAULTS[kind]]]


def kind_of(models: Sequence[Model]) -> str:
    return "image" if any(model.kind in ("image", "backbone") for model in models) else "text"


def encoder_for(models: Sequence[Model], device: str | None, exact: bool) -> Any:
    chosen = runtime.choose_device(device)
    if kind_of(models) == "image":
        return image.shared_encoder(models[0], chosen, exact)
    return text.shared_encoder(tuple(m for m in models if m.kind == "sentence"), chosen, exact)
