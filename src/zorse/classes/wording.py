"""Classes as the phrases that models read."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from zorse.classes.definition import Class
from zorse.errors import ZorseError

TRAITS_NAMED = 5

_HUMP = re.compile(r"(?<=[A-Za-z][a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_CODE = re.compile(
    r"(?:(?:class|category|cluster|group|label|level|priority|species|tier|topic|type)\W*)?"
    r"[a-z]{0,2}[\W\d]*|[a-z]{3}\W*\d+",
    re.IGNORECASE,
)


def spoken(name: str) -> str:
    """A name as running text has it: "AddToList" and "add_to_list" are "add to list"."""
    words = re.sub(r"_|::", " ", name if " " in name.strip() else _HUMP.sub(" ", name)).split()
    shouted = name.isupper() and max(map(len, words), default=0) > 3
    # "IT" and "US" are not "it" and "us".
    kept = [w if w.isupper() and 1 < len(w) <= 3 and not shouted else w.lower() for w in words]
    return " ".join(kept) or name


def lookup(names: Sequence[str]) -> Callable[[str], int | None]:
    """Finds a label among the names: a folder called "house_sparrow" holds "House sparrow"."""
    places = {spoken(name).casefold(): i for i, name in enumerate(names)}
    places |= {name: i for i, name in enumerate(names)}
    return cache(lambda label: places.get(label, places.get(spoken(label).casefold())))


def check_template(template: str) -> str:
    if not isinstance(template, str) or "{}" not in template:
        raise ZorseError(f"The template {template!r} needs {{}} where the class's name goes.")
    return template


def fill(template: str, words: str) -> str:
    return template.replace("{}", words)  # not str.format: other braces are only text


@dataclass(frozen=True)
class Wording:
    name: str | None  # None for a code such as "P1", which would only add noise
    descriptions: tuple[str, ...]

    @property
    def meaningless(self) -> bool:
        """Whether a code is all that there is."""
        return not self.descriptions and bool(_CODE.fullmatch(self.name or ""))

    def prompts(self, templates: Sequence[str]) -> list[str]:
        """Phrases to average. The name and the descriptions weigh about the same."""
        named = [fill(template, self.name) for template in templates] if self.name else []
        described = [f"{self.name}: {d}" if self.name else d for d in self.descriptions]
        return named + [*described, *self.descriptions] * max(
            1, len(named) // max(1, 2 * len(described))
        )

    def hypothesis(self, template: str) -> str:
        told = "; ".join(description.rstrip(". ") for description in self.descriptions)
        return fill(template, ": ".join(filter(None, [self.name, told])))


def wordings(classes: Sequence[Class]) -> list[Wording]:
    result = []
    for each, traits in zip(classes, _telling_traits(classes), strict=True):
        descriptions = (*each.descriptions, *filter(None, [", ".join(traits)]))
        coded = bool(descriptions) and _CODE.fullmatch(spoken(each.name))
        result.append(Wording(None if coded else spoken(each.name), descriptions))
    return result


def _telling_traits(classes: Sequence[Class]) -> list[list[str]]:
    """For each class, the attributes that it has most in excess of the others."""
    traits = sorted({trait for each in classes for trait in each.attributes})
    table = np.array([[each.attributes.get(trait, 0.0) for trait in traits] for each in classes])
    excess = table - table.mean(0) if len(classes) > 1 else table
    return [
        [spoken(traits[i]) for i in np.argsort(-row, kind="stable")[:TRAITS_NAMED] if row[i] > 0]
        if each.attributes
        else []
        for each, row in zip(classes, excess, strict=True)
    ]
