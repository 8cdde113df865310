"""A class, and the rules for a list of them."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from zorse.errors import ZorseError

MOST_CLASSES = 100_000
LONGEST_WORDING = 2_000  # characters


@dataclass(frozen=True)
class Class:
    """A class with more to it than a name.

    `descriptions` say what its members are like, so the name may be a mere code. `examples` are
    members: texts, or images. `attributes` give each trait's strength, on any one scale.
    `vector` is a word vector or the like, for a classifier that was trained on such.
    """

    name: str
    descriptions: Sequence[str] = ()
    examples: Sequence[Any] = ()
    attributes: Mapping[str, float] = field(default_factory=dict)
    vector: Sequence[float] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise ZorseError(f"A class's name is a text that is not blank, not {self.name!r}.")
        object.__setattr__(self, "name", str(self.name))  # NumPy's strings print differently
        for key in ("descriptions", "examples"):
            value = getattr(self, key)
            alone = isinstance(value, str | bytes | os.PathLike) or not isinstance(value, Iterable)
            object.__setattr__(self, key, (value,) if alone else tuple(value))
        for wording in (self.name, *self.descriptions):
            if not isinstance(wording, str) or not wording.strip():
                raise ZorseError(f"The class {self.name!r} has a description that is no text.")
            if len(wording) > LONGEST_WORDING:
                raise ZorseError(
                    f"The class {self.name[:40]!r} has a name or description of more than "
                    f"{LONGEST_WORDING:,} characters."
                )
            if wording.encode(errors="replace").decode() != wording:
                raise ZorseError(f"The class {self.name!a} holds bytes that are not UTF-8.")
        for trait, strength in self.attributes.items():
            if not math.isfinite(strength):
                raise ZorseError(f"The class {self.name!r} has no number for {trait!r}.")
        object.__setattr__(self, "vector", tuple(map(float, self.vector)))
        if not all(map(math.isfinite, self.vector)):
            raise ZorseError(f"The vector of the class {self.name!r} holds NaN or infinity.")


Classes = Iterable[str | Class] | Mapping[str, str | Sequence[str]]


def checked(classes: Classes | None) -> list[Class]:
    """The classes, sorted by name."""
    if isinstance(classes, str | Class):
        classes = [classes]
    if isinstance(classes, Mapping):
        classes = [Class(name, descriptions or ()) for name, descriptions in classes.items()]
    found = [c if isinstance(c, Class) else Class(c) for c in (() if classes is None else classes)]
    if not found:
        raise ZorseError("There are no classes. Give at least one.")
    if len(found) > MOST_CLASSES:
        raise ZorseError(f"There are {len(found):,} classes, and the limit is {MOST_CLASSES:,}.")

    from zorse.classes.wording import spoken

    met: dict[object, Class] = {}
    for each in found:
        # "Card_Arrival" is "card arrival" again, unless something else tells the two apart.
        meaning = (
            spoken(each.name),
            each.descriptions,
            tuple(each.attributes.items()),
            each.vector,
        )
        for key in (each.name, meaning):
            if key in met:
                also = "" if met[key].name == each.name else f", once as {met[key].name!r}"
                raise ZorseError(f"The class {each.name!r} is given twice{also}.")
            met[key] = each
    return sorted(found, key=lambda each: each.name)
