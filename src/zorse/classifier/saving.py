"""A classifier as one safetensors file with JSON in its header. docs/formats.md has the layout."""

import hashlib
import json
import os
from dataclasses import asdict, fields, is_dataclass
from pathlib import Path
from typing import Any, get_args, get_type_hints

import numpy as np
import safetensors
import safetensors.numpy

from zorse import files
from zorse.classes import Class
from zorse.classifier.base import Classifier
from zorse.classifier.kinds import KINDS
from zorse.classifier.learnt import Learnt
from zorse.classifier.trained import TrainedClassifier
from zorse.encoders.model import pinned
from zorse.errors import ZorseError
from zorse.scoring.trained import Trained

FORMAT = 3  # the newest that opens


def _flatten(tree: dict[str, Any], prefix: str = "") -> dict[str, np.ndarray]:
    flat: dict[str, np.ndarray] = {}
    for name, value in tree.items():
        if isinstance(value, dict):
            flat |= _flatten(value, f"{prefix}{name}.")
        elif value is not None:
            flat[prefix + name] = np.array(value, order="C")
    return flat


def _rebuild(kind: Any, flat: dict[str, np.ndarray], prefix: str = "") -> Any:
    values = {}
    for field in fields(kind):
        name, hint = prefix + field.name, get_type_hints(kind)[field.name]
        stored = next(option for option in (*get_args(hint), hint) if option is not type(None))
        if name in flat:
            values[field.name] = float(flat[name]) if stored is float else flat[name]
        elif is_dataclass(stored) and any(key.startswith(f"{name}.") for key in flat):
            values[field.name] = _rebuild(stored, flat, f"{name}.")
    return kind(**values)


def _checksum(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> str:
    total = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        total.update(f"{name} {array.dtype} {array.shape}".encode() + array.tobytes())
    return total.hexdigest()


def to_bytes(classifier: Classifier) -> bytes:
    arrays = _flatten(asdict(classifier.learnt_))
    header: dict[str, Any] = {
        "format": classifier.format_,
        "kind": classifier.kind,
        "classes": [
            {
                "name": c.name,
                "descriptions": c.descriptions,
                "attributes": {k: float(v) for k, v in c.attributes.items()},
            }
            for c in classifier.definitions
        ],
        "models": [{"name": m.name, "revision": m.revision} for m in classifier.models],
        "options": {
            "template": classifier.template,
            **{
                name: bool(getattr(classifier, name))
                for name in ("multi_label", "unknown", "exact")
            },
        },
    }
    if isinstance(classifier, TrainedClassifier):
        facts, learnt = classifier.trained.taken_apart()
        header["trained"] = facts
        arrays |= _flatten(learnt, "trained.")
        for entry, definition in zip(header["classes"], classifier.definitions, strict=True):
            entry["vector"] = definition.vector
    text = json.dumps(header | {"checksum": _checksum(header, arrays)})
    return safetensors.numpy.save(arrays, {"zorse": text})


def write(content: bytes, path: Path) -> None:
    try:
        with files.atomic(path) as file:
            file.write(content)
    except OSError as error:
        raise ZorseError(f"Cannot write {path}: {error.strerror}.") from error


def from_bytes(content: bytes, name: object, device: str | None = None) -> Classifier:
    damaged = f"{name} is damaged, or is not a saved zorse classifier."
    try:
        arrays = safetensors.numpy.load(content)
        length = int.from_bytes(content[:8], "little")  # the library reads metadata only in files
        header = json.loads(json.loads(content[8 : 8 + length])["__metadata__"]["zorse"])
        newer, checksum = header["format"] > FORMAT, header.pop("checksum", None)
    except (safetensors.SafetensorError, ValueError, LookupError, TypeError) as error:
        raise ZorseError(damaged) from error
    if newer:
        raise ZorseError(
            f"{name} was saved by a newer zorse (format {header['format']}). Upgrade zorse."
        )
    if checksum != _checksum(header, arrays):
        raise ZorseError(damaged)

    models = header["models"]
    names = [pinned(**model) for model in models]
    classes = [Class(**each) for each in header["classes"]]
    options = header["options"] | {"model": names, "device": device}
    if "trained" in header:
        own = {k.removeprefix("trained."): v for k, v in arrays.items() if k.startswith("trained.")}
        trained = Trained.put_together(header["trained"], own)
        classifier: Classifier = TrainedClassifier(classes, trained=trained, **options)
    else:
        classifier = KINDS[header["kind"]](classes, **options)
    for saved, model in zip(models, classifier.models, strict=True):
        if saved["revision"] != model.revision:
            raise ZorseError(f"The model in {model.name} has changed since {name} was saved.")
    classifier.format_, classifier.learnt_ = header["format"], _rebuild(Learnt, arrays)
    return classifier


def load(path: str | os.PathLike[str], device: str | None = None) -> Classifier:
    """A classifier that `save` wrote, with all that it had learnt."""
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise ZorseError(f"Cannot read {path}: {error.strerror}.") from error
    return from_bytes(content, path, device)
