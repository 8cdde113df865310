"""Labelled items, their classes' semantics, and which classes are seen."""

import difflib
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from zorse.classes import Class, checked
from zorse.classes.semantics import Semantics, defined, described
from zorse.classes.wording import lookup, spoken
from zorse.classifier.items import each
from zorse.classifier.trained import class_vectors
from zorse.encoders.choosing import encoder_for, kind_of, models_named
from zorse.encoders.model import Model
from zorse.errors import ZorseError
from zorse.methods.base import matrix
from zorse.training.features import features as encode

FEWEST_SEEN = 3  # two to train on, and one to pretend is unseen


@dataclass(frozen=True)
class View:
    """The data through one encoder."""

    name: str
    models: list[Model]  # none for ready-made arrays
    points: np.ndarray
    semantics: np.ndarray


def _distinct(names: Iterable[str]) -> list[str]:
    """The first spelling of each."""
    return list({spoken(name).casefold(): name for name in reversed(list(names))}.values())


class Dataset:
    """What `train` and `compare` work on.

    items: images or texts, as `kind` says; or an array with a row of features for each.
    labels: each item's class.
    semantics: a table of attributes, a word2vec or GloVe file, YAML with descriptions, `Class`
        objects, or a mapping of names to vectors or descriptions. By default, the names.
    unseen: classes that are never trained on; their items, if any, are the test. By default,
        those that are not in `seen`, and those of `semantics` that have no items.
    features: a model's name, or a list of them for validation to choose from.
    tested: which items are kept for the test, if not a fifth of each seen class's.
    """

    def __init__(
        self,
        items: Any,
        labels: Any,
        *,
        kind: str = "image",
        semantics: Any = None,
        unseen: Iterable[str] | None = None,
        seen: Iterable[str] | None = None,
        features: Any = None,
        tested: Any = None,
        device: str | None = None,
        exact: bool = False,
        encoding: str | None = None,
    ) -> None:
        self.kind, self.device, self.exact = kind, device, exact
        ready = isinstance(items, np.ndarray) and items.ndim == 2 and items.dtype.kind in "fiu"
        listed, labels = items if ready else list(each(items)), [str(label) for label in labels]
        if kind not in ("image", "text"):
            raise ZorseError(f"The kind is image or text, not {kind!r}.")
        if len(listed) != len(labels):
            raise ZorseError(f"There are {len(listed)} items and {len(labels)} labels.")
        if blank := [number for number, label in enumerate(labels, 1) if not label.strip()]:
            raise ZorseError(f"Item {blank[0]} has no label.")
        self._classes(labels, semantics, unseen, seen, encoding)
        self.y = np.array(list(map(lookup(self.names), labels)))
        self.semantics = Semantics.of(self.classes)
        if self.semantics.form != "words":
            self.semantics.numbers(self.classes)  # a fault shows now, and not after the features
        self._check_seen()

        usable = np.ones(len(listed), bool)
        if ready:
            readers = models_named("vectors", "text") if self.semantics.form == "words" else []
            known = class_vectors(self.classes, self.semantics, readers, device)
            self.views = [View("given", [], matrix(listed, "features"), known)]
        else:
            names = features if isinstance(features, list | tuple) else [features]
            self.views = [self._view(listed, name, usable) for name in names or [None]]
            self.views = [View(v.name, v.models, v.points[usable], v.semantics) for v in self.views]
        self.items = None if ready else [listed[row] for row in np.flatnonzero(usable)]
        self.y, self.tested = self.y[usable], None if tested is None else np.array(tested)[usable]
        self._check_seen()

    def _classes(
        self, labels: Sequence[str], semantics: Any, unseen: Any, seen: Any, encoding: str | None
    ) -> None:
        table = defined(semantics, encoding)
        present = list(dict.fromkeys(labels))
        others = [c.name for c in table or ()] if unseen is None else list(map(str, unseen))
        names = _distinct([*present, *others])
        self.classes = checked(described([Class(n) for n in names], semantics, encoding))
        self.names = [definition.name for definition in self.classes]

        find = lookup(self.names)
        held_out = set() if unseen is None else set(map(find, others))
        allowed = with_items = set(map(find, present))
        if seen is not None:
            for name in (seen := list(seen)):
                if find(name) in held_out:
                    raise ZorseError(f"The class {name!r} is both seen and unseen.")
                if find(name) not in allowed:
                    raise ZorseError(f"The seen class {name!r} has no items.")
            allowed = set(map(find, seen))
        self.seen = np.array([i in allowed and i not in held_out for i in range(len(names))])
        absent = [name for name in others if find(name) not in with_items]
        for name in absent if unseen is not None else ():  # misspelt, it would be trained on
            if len(absent) < len(others) or difflib.get_close_matches(name, present, 1, 0.85):
                warnings.warn(f"The unseen class {name!r} has no items.", stacklevel=1)

    def _check_seen(self) -> None:
        self.seen &= np.isin(np.arange(len(self.names)), self.y)
        if self.seen.sum() < FEWEST_SEEN:
            raise ZorseError(
                f"Training needs items of {FEWEST_SEEN} seen classes or more, so that one can be "
                f"held out to choose settings on. There are {self.seen.sum()}."
            )

    def _view(self, items: Sequence[Any], name: Any, usable: np.ndarray) -> View:
        models = models_named(name or {"text": "vectors"}.get(self.kind), self.kind)
        models = [model for model in models if model.kind != "entailment"]
        if not models or kind_of(models) != self.kind:
            raise ZorseError(f"The model {name} gives no features of {self.kind}s.")
        encoded = encode(self.kind, items, models, self.device, self.exact)
        if errors := list(encoded.errors.values()):
            warnings.warn(f"{len(errors)} unreadable and left out: {errors[0]}", stacklevel=1)
        usable &= encoded.vectors.any(1)
        points = encoder_for(models, self.device, self.exact).space(encoded.vectors)
        title = " + ".join(model.name.rsplit("/")[-1] for model in models)
        known = class_vectors(self.classes, self.semantics, models, self.device)
        return View(title, models, points, known)

    def training(self, seed: int) -> np.ndarray:
        """Which items may be learnt from."""
        seen = np.asarray(self.seen[self.y])
        tested: np.ndarray = fifth(self.y, seen, seed) if self.tested is None else self.tested
        return np.asarray(seen & ~tested)


def fifth(y: np.ndarray, among: np.ndarray, seed: int) -> np.ndarray:
    """A fifth of each class's items among those marked. The others do not affect the draw."""
    chosen, random = np.zeros(len(y), bool), np.random.default_rng(seed)
    for column in np.unique(y[among]):
        rows = np.flatnonzero(among & (y == column))
        chosen[random.permutation(rows)[: max(round(len(rows) / 5), len(rows) > 1)]] = True
    return chosen
