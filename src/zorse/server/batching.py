"""Requests that wait for the same classifier share a batch. None waits for company."""

import asyncio
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from zorse import Classifier, Encoded
from zorse.decision import Decisions

LANES = 2  # batches under way: one fills the cores while the other is tokenised or finishes


class _Request(NamedTuple):
    items: Sequence[Any]
    answer: "asyncio.Future[tuple[Encoded, Decisions]]"


def _decide(classifier: Classifier, items: Sequence[Any]) -> tuple[Encoded, Decisions]:
    encoded = classifier.read(items)
    return encoded, classifier.decide(encoded)


class Batcher:
    def __init__(self) -> None:
        self._waiting: dict[Classifier, deque[_Request]] = {}
        self._lanes: set[asyncio.Task[Any] | None] = set()

    async def decide(
        self, classifier: Classifier, items: Sequence[Any]
    ) -> tuple[Encoded, Decisions]:
        request = _Request(items, asyncio.get_running_loop().create_future())
        self._waiting.setdefault(classifier, deque()).append(request)
        if len(self._lanes) < LANES:
            self._lanes.add(asyncio.create_task(self._lane()))
        return await asyncio.shield(request.answer)

    def _next(self) -> tuple[Classifier, list[_Request]]:
        """From the classifier that has waited longest; any rest goes to the back."""
        classifier = next(iter(self._waiting))
        queue = self._waiting.pop(classifier)
        batch = [queue.popleft()]
        while queue and sum(len(each.items) for each in (*batch, queue[0])) <= classifier.chunk:
            batch.append(queue.popleft())
        if queue:
            self._waiting[classifier] = queue
        return classifier, batch

    async def _lane(self) -> None:
        while self._waiting:
            await self._answer(*self._next())
        self._lanes.discard(asyncio.current_task())

    async def _answer(self, classifier: Classifier, batch: list[_Request]) -> None:
        items = [item for request in batch for item in request.items]
        try:
            encoded, decisions = await asyncio.to_thread(_decide, classifier, items)
        except Exception as error:
            if len(batch) == 1:
                batch[0].answer.set_exception(error)
            else:  # so that only the request at fault fails
                for request in batch:
                    await self._answer(classifier, [request])
            return
        start = 0
        for request in batch:
            stop = start + len(request.items)
            request.answer.set_result((encoded[start:stop], decisions.part(start, stop)))
            start = stop
