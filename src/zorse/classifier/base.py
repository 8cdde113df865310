"""What the text and image classifiers share: everything after the encoder."""

import os
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from zorse import progress
from zorse.classes import Class, Classes, checked
from zorse.classes.wording import Wording, check_template, wordings
from zorse.classifier.estimator import Estimator
from zorse.classifier.items import each, membership
from zorse.classifier.learnt import Examples, Learnt
from zorse.decision import Calibration, Decisions, Evidence, Prediction, sigmoid
from zorse.encoders.choosing import encoder_for
from zorse.encoders.encoded import Encoded
from zorse.encoders.model import Model
from zorse.errors import ZorseError
from zorse.explain import Explanation
from zorse.scoring.vectors import Basis, Scorer, VectorScorer
from zorse.threads import chunks

ModelName = str | os.PathLike[str]

MOST_SCORES = 1 << 21  # items x classes in one batch
ENCODED_CHUNK = 2048
MOST_COMPARED = 2000  # classes; looking for twins is quadratic


class Classifier(Estimator, ABC):
    """Sorts items into classes that need no training examples.

    classes: names, `Class` objects, or a mapping of names to descriptions.
    model: a Hub name or a local folder; for texts also a list of them, or "multilingual".
    multi_label: any number of classes may apply to an item, and each is scored on its own.
    unknown: strangers are expected, and get no label.
    template: the sentence that a class's name is put in, such as "a drawing of {}".
    device: "cpu", "cuda", "cuda:N" or "mps". By default a GPU if there is one.
    exact: the same method with no shortcut, in float32.
    """

    kind: str  # "text" or "image"
    format_ = 1  # of its saved file: the oldest that holds it, or the one that it came from

    def __init__(
        self,
        classes: Classes | None = None,
        *,
        model: ModelName | Sequence[ModelName] | None = None,
        multi_label: bool = False,
        unknown: bool = False,
        template: str | None = None,
        device: str | None = None,
        exact: bool = False,
    ) -> None:
        self.classes = classes
        self.model = model
        self.multi_label = multi_label
        self.unknown = unknown
        self.template = template
        self.device = device
        self.exact = exact

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("classes", "model", "multi_label", "template"):
            self.__dict__.pop("learnt_", None)  # it was learnt for another question
        if name in ("classes", "model", "template", "device", "exact", "trained"):
            for prepared in self._prepared():
                self.__dict__.pop(prepared, None)
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in self._prepared()}

    def _prepared(self) -> list[str]:
        """What was worked out from the settings, and can be again."""
        cached = (
            n for n in vars(self) if isinstance(getattr(type(self), n, None), cached_property)
        )
        return [name for name in cached if name != "learnt_"]

    # What a kind of item supplies.

    @property
    @abstractmethod
    def models(self) -> list[Model]: ...

    @abstractmethod
    def _new_basis(self) -> Basis | None: ...

    def _scorer(self, learnt: Learnt, wary: bool) -> Scorer:
        return self.vector_scorer(learnt)

    def _judged(self, encoded: Encoded) -> np.ndarray:
        return np.zeros((len(encoded), len(self.classes_)), np.float32)

    @abstractmethod
    def explain(self, item: Any, vocabulary: Sequence[str] | None = None) -> Explanation:
        """Why the item got its answer. `vocabulary` holds the words to describe it in."""

    # Prepared on first use, as scikit-learn asks.

    @cached_property
    def encoder(self) -> Any:
        return encoder_for(self.models, self.device, self.exact)

    @cached_property
    def definitions(self) -> list[Class]:
        return checked(self.classes)

    @cached_property
    def classes_(self) -> np.ndarray:
        return np.array([definition.name for definition in self.definitions], object)

    @cached_property
    def wordings(self) -> list[Wording]:
        if self.template is not None:
            check_template(self.template)
        return wordings(self.definitions)

    @cached_property
    def _basis(self) -> Basis | None:
        return self._new_basis()

    @cached_property
    def twins(self) -> list[list[str]]:
        """Pairs of classes that can hardly be told apart."""
        if self._basis is None:
            return []
        vectors = self._basis.class_vectors[:MOST_COMPARED]
        pairs = self.classes_[
            np.argwhere(np.triu(vectors @ vectors.T, 1) > self._basis.recipe.twin)
        ]
        if told := "; ".join(f"{one!r} and {other!r}" for one, other in pairs[:3]):
            warnings.warn(
                f"Hard to tell apart: {told}. Descriptions or examples would help.", stacklevel=1
            )
        return list(pairs.tolist())

    @cached_property
    def learnt_(self) -> Learnt:
        given = [(item, c.name) for c in self.definitions for item in c.examples]
        if not given:
            return Learnt()
        items, labels = zip(*given, strict=True)
        return self._taught(Learnt(self._examples(items, labels, fitted=False)))

    @property
    def seen_(self) -> np.ndarray:
        """Which of `classes_` had examples."""
        lesson = self.learnt_.lesson
        return np.isin(np.arange(len(self.classes_)), lesson.seen if lesson else [])

    @property
    def alone(self) -> bool:
        """Whether each class is scored on its own."""
        return self.multi_label or len(self.classes_) == 1

    def vector_scorer(self, learnt: Learnt) -> VectorScorer:
        if self._basis is None:
            raise ZorseError("This needs a sentence embedder, and `model` names none.")
        return VectorScorer(self._basis, learnt.adapted, learnt.lesson)

    def prepare(self) -> Self:
        """Check the classes and load the models now, not with the first item."""
        self.wordings  # noqa: B018 - a fault in the classes needs no model to find
        self._scorer(self.learnt_, self.unknown)
        self.twins  # noqa: B018 - it warns
        return self

    # Classifying.

    @property
    def chunk(self) -> int:
        """How many items to hand to `read` at a time."""
        return min(int(self.encoder.chunk), self._most_rows)

    @property
    def encoded_chunk(self) -> int:
        """The same, for items that are encoded already."""
        return min(ENCODED_CHUNK, self._most_rows)

    @property
    def _most_rows(self) -> int:
        return (
            max(1, MOST_SCORES // len(self.classes_)) if self.classes is not None else MOST_SCORES
        )

    def read(self, items: Sequence[Any] | Encoded) -> Encoded:
        """One chunk of items, encoded unless they are already. Failures are noted in `errors`."""
        ours = self.encoder.identity
        if isinstance(items, Encoded):
            return items.made_by(ours)
        raw = [item for item in items if not isinstance(item, Encoded)]
        new: Encoded = self.encoder.encode(raw)
        if len(raw) == len(items):
            return new
        rows = iter(new)
        return Encoded.join(
            [i.made_by(ours) if isinstance(i, Encoded) else next(rows) for i in items]
        )

    def batches(self, items: Any) -> Iterator[Encoded]:
        """Any number of items, read lazily."""
        if not isinstance(items, Encoded):
            return map(self.read, chunks(each(items), self.chunk))
        step, encoded = self.encoded_chunk, self.read(items)
        return (encoded[start : start + step] for start in range(0, len(items), step))

    def _readable(self, items: Any) -> Iterator[Encoded]:
        done, total = 0, len(items) if isinstance(items, list | tuple | Encoded) else 0
        long = total > self.chunk
        for batch in progress.counted("Reading items", self.batches(items), total, long):
            yield batch.checked(done)
            done += len(batch)

    def decide(self, encoded: Encoded) -> Decisions:
        """One batch's answers, as arrays."""
        scorer, calibration = self._scorer(self.learnt_, self.unknown), self.learnt_.calibration
        found, empty = scorer(encoded), encoded.empty()
        probabilities = calibration.probabilities(found, self.alone)
        probabilities[empty] = 0 if self.alone else 1 / len(self.classes_)
        stranger = scorer.stranger if calibration.stranger is None else calibration.stranger
        return Decisions(
            self.classes_,
            probabilities,
            np.where(empty, 0, sigmoid(found.familiarity.astype(float) - calibration.balance)),
            found.familiarity < (calibration.balance if self.unknown else stranger),
            empty,
            encoded.errors,
            self.seen_,
            self.multi_label,
            self.unknown,
        )

    def _decisions(self, items: Any) -> Iterator[Decisions]:
        self.prepare()
        return map(self.decide, self._readable(items))

    def classify(self, items: Any) -> Iterator[Prediction]:
        """Each item's answer, lazily. One that cannot be read has the status "error"."""
        self.prepare()
        return (prediction for batch in self.batches(items) for prediction in self.decide(batch))

    def predict(self, items: Any) -> np.ndarray:
        """Each item's label."""
        labels = (label for decisions in self._decisions(items) for label in decisions.labels)
        return np.fromiter(labels, object)

    def predict_proba(self, items: Any) -> np.ndarray:
        """(items, classes), with columns in the order of `classes_`."""
        none = np.zeros((0, len(self.classes_)))
        return np.concatenate([none, *(each.probabilities for each in self._decisions(items))])

    def predict_set(self, items: Any, coverage: float = 0.9) -> list[list[str]]:
        """After `calibrate`: short lists that hold the true class with a chance of `coverage`."""
        least = self.learnt_.calibration.least_probability(coverage)
        return [names for decisions in self._decisions(items) for names in decisions.sets(least)]

    def score(self, items: Any, labels: Any) -> float:
        """The share of items that get just their labels."""
        predicted = self.predict(items)
        ours, theirs = (self._members(given, len(predicted)) for given in (predicted, labels))
        return float((ours == theirs).all(1).mean())

    def encode(self, items: Any) -> Encoded:
        """Do the costly step once. Every call takes the result in place of items."""
        return Encoded.join(list(self._readable(items)) or [self.encoder.encode([])])

    def embed(self, items: Any) -> np.ndarray:
        """(items, dimensions), of unit length."""
        vectors = self.encode(items).vectors
        if not vectors.shape[1]:
            raise ZorseError("This needs a sentence embedder, and `model` names none.")
        return vectors

    # Learning.

    def _members(self, labels: Any, count: int) -> np.ndarray:
        return membership(labels, list(self.classes_), count, self.multi_label)

    def _labelled(self, items: Any, labels: Any) -> tuple[Encoded, np.ndarray]:
        listed = items if isinstance(items, Encoded) else list(each(items))
        members = self._members(labels, len(listed))
        encoded = self.encode(listed)
        filled = ~encoded.empty()
        return encoded[filled], members[filled]

    def _examples(self, items: Any, labels: Any, fitted: bool) -> Examples:
        self.vector_scorer(Learnt())
        encoded, members = self._labelled(items, labels)
        return Examples(
            encoded.vectors, members, self._judged(encoded), np.full(len(members), fitted)
        )

    def _taught(self, learnt: Learnt) -> Learnt:
        known = learnt.examples
        if known is None or not known.members.any():
            return Learnt(adapted=learnt.adapted)
        lesson = self.vector_scorer(learnt).learn(known.vectors, known.members, known.judged)
        return Learnt(known, lesson, learnt.adapted)

    def fit(self, items: Any, labels: Any = None) -> Self:
        """Learn from examples of some or all classes, in place of an earlier `fit`'s."""
        new, old = self._examples(items, labels, fitted=True), self.learnt_.examples
        if old is not None:
            pairs = zip(vars(old).values(), vars(new).values(), strict=True)
            new = Examples(*(np.concatenate([kept[~old.fitted], added]) for kept, added in pairs))
        self.learnt_ = self._taught(replace(self.learnt_, examples=new))
        return self

    def adapt(self, items: Any) -> Self:
        """Learn from unlabelled items like those to come, in place of an earlier `adapt`'s."""
        if self.alone:
            raise ZorseError("Adapting needs two or more classes, and no multi_label.")
        scorer, encoded = self.vector_scorer(Learnt()), self.encode(items)
        encoded = encoded[~encoded.empty()]
        adapted = scorer.adapt(encoded.vectors, self._judged(encoded)) if len(encoded) else None
        self.learnt_ = self._taught(replace(self.learnt_, adapted=adapted))
        return self

    def calibrate(self, items: Any, labels: Any) -> Self:
        """Fit probabilities and thresholds to labelled items. The label None marks a stranger."""
        encoded, members = self._labelled(items, labels)
        scorer = self._scorer(self.learnt_, self.unknown)
        parts = [vars(scorer(batch)).values() for batch in self.batches(encoded)]
        if not parts:
            raise ZorseError("Calibration needs labelled items, and there are none.")
        found = Evidence(*map(np.concatenate, zip(*parts, strict=True)))
        calibration = Calibration.fit(found, members, self.alone, scorer.stranger)
        self.learnt_ = replace(self.learnt_, calibration=calibration)
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file that `zorse.load` turns back into this classifier."""
        from zorse.classifier import saving

        saving.write(saving.to_bytes(self), Path(path))
