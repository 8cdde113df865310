"""transformers' two zero-shot pipelines, with zorse behind them."""

import os
import types
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import tee
from typing import Any

from zorse.classes.wording import spoken
from zorse.classifier.base import Classifier
from zorse.classifier.items import each
from zorse.classifier.kinds import KINDS
from zorse.encoders import pictures
from zorse.errors import ZorseError

TASKS = {"zero-shot-classification": "text", "zero-shot-image-classification": "image"}


class Labels:
    """Candidate labels as transformers takes them. Those that read alike share a class."""

    def __init__(self, labels: str | Iterable[Any] | None) -> None:
        if isinstance(labels, str):
            labels = filter(None, map(str.strip, labels.split(",")))
        self._given = [] if labels is None else list(labels)
        if not self._given:
            raise ZorseError("candidate_labels must hold at least one label.")
        first = {spoken(str(label)): str(label) for label in reversed(self._given)}
        self._names = [first[spoken(str(label))] for label in self._given]
        self.classes = tuple(sorted(first.values()))

    def ranked(self, scores: dict[str, float], multi_label: bool) -> list[tuple[Any, float]]:
        own = [scores[name] for name in self._names]
        total = sum(own) if not multi_label and len(self.classes) < len(own) else 1
        pairs = zip(self._given, (score / (total or 1) for score in own), strict=True)
        return sorted(pairs, key=lambda pair: -pair[1])


def template_of(hypothesis: str | None) -> str | None:
    return hypothesis and hypothesis.replace("{0}", "{}")  # transformers fills it by str.format


def _image(item: Any) -> Any:
    if not isinstance(item, str) or os.path.isfile(item):  # noqa: PTH113 - base64 is too long
        return item
    if item.startswith(("http://", "https://")):
        raise ZorseError("zorse fetches no URL. Download the image, and pass its path or bytes.")
    try:
        return pictures.from_base64(item)
    except ZorseError:
        return item


class Pipeline:
    """Call it as transformers' pipeline of the same task."""

    def __init__(self, task: str, model: Any, device: str | None, defaults: dict[str, Any]) -> None:
        self.task, self._defaults = task, defaults

        @lru_cache(maxsize=32)
        def prepared(classes: Sequence[str], multi_label: bool, template: str | None) -> Classifier:
            options: Any = {"multi_label": multi_label, "template": template, "device": device}
            return KINDS[TASKS[task]](classes, model=model, **options).prepare()

        self._prepared = prepared

    def __call__(self, inputs: Any = None, candidate_labels: Any = None, **options: Any) -> Any:
        options = self._defaults | options
        for name in ("sequences", "image", "images"):
            inputs = options.get(name, inputs)
        if inputs is None or (isinstance(inputs, str) and not inputs):
            raise ZorseError("There is nothing to classify.")
        labels = Labels(
            options.get("candidate_labels") if candidate_labels is None else candidate_labels
        )
        multi_label = bool(options.get("multi_label", options.get("multi_class")))
        template = template_of(options.get("hypothesis_template"))
        classifier = self._prepared(labels.classes, multi_label, template)

        indexed = hasattr(inputs, "__getitem__") and not isinstance(inputs, Iterable)  # a data set
        items = (inputs[row] for row in range(len(inputs))) if indexed else each(inputs)
        answers = self._answers(classifier, items, labels)
        if indexed or isinstance(inputs, types.GeneratorType):
            return answers
        alone = items is not inputs and not hasattr(inputs, "columns")
        return next(answers) if alone else list(answers)

    def _answers(self, classifier: Classifier, items: Any, labels: Labels) -> Iterator[Any]:
        given, read = tee(items)
        text = classifier.kind == "text"
        predictions = classifier.classify(read if text else map(_image, read))
        for item, prediction in zip(given, predictions, strict=True):
            if prediction.error:
                raise ZorseError(f"Cannot read an item: {prediction.error}")
            ranked = labels.ranked(prediction.scores, classifier.multi_label)
            if text:
                names, scores = map(list, zip(*ranked, strict=True))
                yield {"sequence": item, "labels": names, "scores": scores}
            else:
                yield [{"score": score, "label": label} for label, score in ranked]


def _device(device: Any) -> str | None:
    if isinstance(device, int):
        return "cpu" if device < 0 else f"cuda:{device}"
    return None if device is None else str(device)


def pipeline(
    task: str | None = None, model: Any = None, *, device: Any = None, **options: Any
) -> Pipeline:
    """As `transformers.pipeline`, for its two zero-shot tasks.

    Options that only tune transformers, such as `dtype` and `batch_size`, are accepted and unused.
    """
    if model is not None and options.get("revision"):
        model = f"{model}@{options['revision']}"
    if task is None and model is not None:
        from zorse.encoders.choosing import kind_of, models_named

        task = list(TASKS)[kind_of(models_named(model, "text")) == "image"]
    if task not in TASKS:
        raise ZorseError(f"zorse has the tasks {' and '.join(TASKS)}, not {task!r}.")
    return Pipeline(task, getattr(model, "name_or_path", model), _device(device), options)
