"""A classifier and what it is to be taught, before the costly teaching."""

import random
from dataclasses import dataclass
from typing import Any

from zorse import progress
from zorse.classifier.base import Classifier
from zorse.encoders.encoded import Encoded
from zorse.encoders.model import EXPORTS
from zorse.encoders.signature import signature
from zorse.errors import ZorseError
from zorse.fingerprints import digest
from zorse.inputs.labelled import Labelled
from zorse.inputs.source import Source
from zorse.jobs.answering import Asked

ADAPT_ITEMS = 2000  # more teach little, and cost as much as classifying them


@dataclass(frozen=True)
class Plan:
    classifier: Classifier
    learnt: int | None  # the checksum of the file that it came from
    examples: Labelled | None
    checks: Labelled | None
    adapt: bool

    def fingerprint(self, source: Source, asked: Asked) -> dict[str, str]:
        """Each part of the job that decides its answers, by the name that a message gives it."""
        own = self.classifier

        def marks(items: Any) -> list[str]:
            return [signature(own.kind, item) for item in items]

        classes = [vars(c) | {"examples": marks(c.examples)} for c in own.definitions]
        lessons = [
            each and (marks(each.items), each.labels) for each in (self.examples, self.checks)
        ]
        return {
            "input": digest(source.origin()),
            "classes": digest(classes, self.learnt),
            "examples": digest(lessons),
            "model": digest([model.revision for model in own.models], own.exact, EXPORTS),
            "options": digest(own.multi_label, own.unknown, own.template, self.adapt, vars(asked)),
        }

    def teach(self, source: Source) -> dict[str, Encoded]:
        """Returns the items that adapting has encoded, by their signatures."""
        self.classifier.prepare()
        encoded = self._adapt(source) if self.adapt else {}
        if self.examples:
            self.classifier.fit(self.examples.items, self.examples.labels)
        if self.checks:
            self.classifier.calibrate(self.checks.items, self.checks.labels)
        return encoded

    def _adapt(self, source: Source) -> dict[str, Encoded]:
        if not source.count:
            raise ZorseError(
                "--adapt reads the items twice, so they must come from files or arguments."
            )
        chosen = set(random.Random(0).sample(range(source.count), min(source.count, ADAPT_ITEMS)))
        items = [entry.item for number, entry in enumerate(source.entries()) if number in chosen]
        batches = progress.counted("Adapting", self.classifier.batches(items), len(items))
        encoded = Encoded.join(list(batches))
        self.classifier.adapt(encoded[~encoded.empty()])
        keys = (signature(self.classifier.kind, item) for item in items)
        return dict(zip(keys, encoded, strict=True))
