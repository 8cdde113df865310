"""What a trained method knows of each class: attributes, a word vector, or its words."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from zorse import tables
from zorse.classes import word_vectors
from zorse.classes.definition import Class, checked
from zorse.classes.wording import lookup
from zorse.errors import ZorseError


def _is_class_file(path: Path) -> bool:
    return tables.is_table(path) or path.suffix.lower() in (".yaml", ".yml")


def defined(source: Any, encoding: str | None = None) -> list[Class] | None:
    """The classes of a class file, a list, or a mapping of names to vectors or descriptions."""
    if isinstance(source, str | os.PathLike):
        from zorse.classes import files

        return checked(files.read(Path(source), encoding)) if _is_class_file(Path(source)) else None
    if isinstance(source, Mapping):
        source = [
            Class(name, known) if np.asarray(known).dtype.kind == "U" else Class(name, vector=known)
            for name, known in source.items()
        ]
    return None if source is None else checked(source)


def described(classes: Sequence[Class], source: Any, encoding: str | None = None) -> list[Class]:
    """The classes with what `source` knows of them. It may also be a file of word vectors."""
    if source is None:
        return list(classes)
    if (known := defined(source, encoding)) is None:
        vectors = word_vectors.read(Path(source), [each.name for each in classes])
        return [replace(c, vector=v.tolist()) for c, v in zip(classes, vectors, strict=True)]
    find, result = lookup([each.name for each in known]), []
    for each in classes:
        if (place := find(each.name)) is None:
            where = f" in {source}" if isinstance(source, str | os.PathLike) else ""
            raise ZorseError(f"The class {each.name!r} has no semantics{where}.")
        result.append(replace(known[place], name=each.name, examples=()))
    return result


@dataclass(frozen=True)
class Semantics:
    """Which knowledge of a class a method reads."""

    form: Literal["attributes", "vectors", "words"]
    traits: Sequence[str] = ()
    dimensions: int = 0  # of the vectors

    @classmethod
    def of(cls, classes: Sequence[Class]) -> "Semantics":
        if sizes := [len(each.vector) for each in classes if each.vector]:
            return cls("vectors", dimensions=sizes[0])
        traits = sorted({trait for each in classes for trait in each.attributes})
        return cls("attributes", traits) if traits else cls("words")

    def numbers(self, classes: Sequence[Class]) -> np.ndarray:
        """(classes, dimensions), unless the form is words."""
        rows = []
        for each in classes:
            if self.form == "vectors" and len(each.vector) != self.dimensions:
                raise ZorseError(
                    f"The class {each.name!r} needs a word vector of {self.dimensions} numbers, "
                    f"and has {len(each.vector)}."
                )
            if lacking := [trait for trait in self.traits if trait not in each.attributes]:
                raise ZorseError(f"The class {each.name!r} lacks the attribute {lacking[0]!r}.")
            rows.append([each.attributes[trait] for trait in self.traits] or each.vector)
        return np.array(rows, np.float32)
