"""Hugging Face's inference protocol, as `huggingface_hub.InferenceClient` speaks it."""

from typing import Any

from fastapi import APIRouter

from zorse import ZorseError
from zorse.compat import TASKS, Labels, template_of
from zorse.server import limits
from zorse.server.batching import Batcher
from zorse.server.classifiers import Classifiers
from zorse.server.items import item
from zorse.server.schema import HubRequest, Ranked, Setup


def routes(classifiers: Classifiers, batcher: Batcher) -> APIRouter:
    router = APIRouter(tags=["Hugging Face's protocol"])

    def add(task: str, kind: str) -> None:
        @router.post(f"/{task}", name=task, response_model=list[Ranked] | list[list[Ranked]])
        async def answer(request: HubRequest) -> Any:
            asked, inputs = request.parameters, request.inputs
            labels = Labels(asked.candidate_labels)
            if len(labels.classes) > limits.CLASSES:
                raise ZorseError(f"There are more than {limits.CLASSES:,} candidate_labels.")
            setup = Setup(
                classes=list(labels.classes),
                multi_label=bool(asked.multi_label or asked.multi_class),
                template=template_of(asked.hypothesis_template),
            )
            classifier = await classifiers.get(kind, setup)
            given = [inputs] if isinstance(inputs, str) else inputs
            encoded, decisions = await batcher.decide(
                classifier, [item(classifier, g) for g in given]
            )
            encoded.checked()  # the protocol has no place for one item's error
            ranked = (labels.ranked(each.scores, setup.multi_label) for each in decisions)
            answers = [[{"label": name, "score": score} for name, score in own] for own in ranked]
            return answers[0] if isinstance(inputs, str) else answers

    for task, kind in TASKS.items():
        add(task, kind)
    return router
