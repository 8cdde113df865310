"""The classifiers that requests name or describe. Recent ones stay prepared."""

import asyncio
import copy
import hashlib
import json
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException

from zorse import Class, Classifier, Encoded, ZorseError, load
from zorse.classifier.kinds import KINDS
from zorse.encoders import samples
from zorse.server.items import item
from zorse.server.schema import Setup

RECENT = 32


class Classifiers:
    """`models` maps each kind that is offered to its model, or to None for the default."""

    def __init__(
        self, models: dict[str, Any], saved: Sequence[Path], device: str | None, exact: bool
    ) -> None:
        self.saved = {path.stem: load(path, device) for path in saved}
        if len(self.saved) < len(saved):
            raise ZorseError("Two of the classifiers' files have the same name.")
        self.plain = {
            kind: KINDS[kind](samples.TOPICS[:2], model=model, device=device, exact=exact)
            for kind, model in models.items()
        }
        for each in (*self.plain.values(), *self.saved.values()):  # so that ready means ready
            items = samples.SENTENCES if each.kind == "text" else samples.photos()
            for count in (2, 1, 1):  # items that come one by one may have a network of their own
                each.predict(items[:count])
        if "image" in self.plain:
            self.plain["image"].encoder.captions(samples.TOPICS[:1])
        self._recent: OrderedDict[bytes, asyncio.Future[Classifier]] = OrderedDict()

    def of_kind(self, kind: str) -> Classifier:
        if kind not in self.plain:
            raise HTTPException(404, f"This server was started without the {kind} models.")
        return self.plain[kind]

    async def get(self, kind: str, setup: Setup) -> Classifier:
        described = json.dumps([kind, setup.model_dump(include=set(Setup.model_fields))])
        key = hashlib.sha256(described.encode()).digest()
        if key not in self._recent:
            self._recent[key] = asyncio.ensure_future(asyncio.to_thread(self._make, kind, setup))
        self._recent.move_to_end(key)
        making = self._recent[key]
        if len(self._recent) > RECENT:
            self._recent.popitem(last=False)
        try:
            return await asyncio.shield(making)
        except Exception:
            self._recent.pop(key, None)
            raise

    def _start(self, kind: str, setup: Setup) -> Classifier:
        if setup.classifier is None:
            classes = [c if isinstance(c, str) else Class(**c.model_dump()) for c in setup.classes]
            own: dict[str, Any] = {
                "classes": classes,
                "multi_label": setup.multi_label,
                "template": setup.template,
            }
            return KINDS[kind](**self.of_kind(kind).get_params() | own)
        saved = self.saved.get(setup.classifier)
        if saved is None or saved.kind != kind:
            raise HTTPException(404, f"No {kind} classifier has that name. /v1/offer lists them.")
        if setup.classes or setup.multi_label or setup.template:
            raise ZorseError("A saved classifier brings its own classes, template and multi_label.")
        shared = copy.copy(saved)
        vars(shared).update(vars(saved))  # with all that it has prepared
        return shared

    def adapted(self, kind: str, setup: Setup, items: Sequence[Any]) -> tuple[Classifier, Encoded]:
        """One that is adapted to the very items that it is to classify, which are encoded once."""
        classifier = self._start(kind, setup).prepare()
        encoded = classifier.read([item(classifier, each) for each in items])
        return self._taught(classifier.adapt(encoded[~encoded.empty()]), setup), encoded

    def _make(self, kind: str, setup: Setup) -> Classifier:
        classifier = self._start(kind, setup).prepare()
        if setup.adapt:
            classifier.adapt([item(classifier, each) for each in setup.adapt])
        return self._taught(classifier, setup)

    def _taught(self, classifier: Classifier, setup: Setup) -> Classifier:
        if setup.unknown is not None:
            classifier.unknown = setup.unknown
        lessons = ((classifier.fit, setup.examples), (classifier.calibrate, setup.calibrate))
        for learn, given in lessons:
            if given:
                learn([item(classifier, each.item) for each in given], [e.label for e in given])
        return classifier
