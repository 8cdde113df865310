"""zorse's own endpoints, which offer all that a classifier does."""

import asyncio
import base64
from typing import Any

from fastapi import APIRouter, Response

from zorse import Encoded, ZorseError, threads
from zorse.classifier import saving
from zorse.encoders import pictures
from zorse.jobs.answering import Answerer, Asked
from zorse.server import limits, schema
from zorse.server.batching import Batcher
from zorse.server.classifiers import Classifiers
from zorse.server.items import item, kept
from zorse.server.schema import Kind
from zorse.tables import Row

HEAT_MAP_SIDE = 640


def _picture(image: Any, *side: int) -> str:
    return base64.b64encode(pictures.thumbnail(image, *side)).decode()


def _add_extras(
    rows: list[Row], items: list[Any], encoded: Encoded, asked: schema.Classify
) -> None:
    def add(number: int) -> None:
        if asked.keep:
            rows[number]["encoded"] = kept(encoded[number])
        if asked.thumbnails and isinstance(items[number], bytes):
            rows[number]["thumbnail"] = _picture(items[number])

    readable = [number for number, row in enumerate(rows) if not row["error"]]
    list(threads.ahead(add, readable, threads.count()))


def routes(classifiers: Classifiers, batcher: Batcher) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["zorse"])

    @router.get("/offer")
    async def offer() -> schema.Offer:
        """The kinds of item, the saved classifiers and the limits of this server."""
        saved = classifiers.saved.items()
        return schema.Offer.model_validate(
            {
                "kinds": list(classifiers.plain),
                "classifiers": {n: {"kind": c.kind, "classes": list(c.classes_)} for n, c in saved},
                "limits": {k.lower(): v for k, v in vars(limits).items() if k.isupper()},
            }
        )

    @router.post(
        "/{kind}/classify", response_model=schema.Classified, response_model_exclude_unset=True
    )
    async def classify(kind: Kind, request: schema.Classify) -> Any:
        """An answer for each item, in order. One that cannot be read has the status "error"."""
        if request.adapt_to_items:
            making = asyncio.to_thread(classifiers.adapted, kind, request, request.items)
            classifier, known = await making
        else:
            classifier, known = await classifiers.get(kind, request), None
        asked = Asked(request.top, request.coverage, request.explain, request.vocabulary)
        answerer, items = Answerer(classifier, asked), [item(classifier, i) for i in request.items]
        encoded, decisions = await batcher.decide(classifier, list(known or items))

        def finish() -> Any:
            rows = answerer.rows(items, encoded, decisions)
            if request.keep or request.thumbnails:
                _add_extras(rows, items, encoded, request)
            return {"results": rows, "twins": classifier.twins[:10]}

        return await asyncio.to_thread(finish)

    @router.post("/{kind}/explain", response_model=schema.Explained)
    async def explain(kind: Kind, request: schema.Explain) -> Any:
        """Why one item gets its answer. A heat map needs the image itself."""
        classifier = await classifiers.get(kind, request)

        def work() -> Any:
            found = classifier.explain(item(classifier, request.item), request.vocabulary)
            return {
                "sentence": found.sentence,
                "why_not": found.why_not,
                "evidence": [clue._asdict() for clue in found.evidence],
                "heat_map": _picture(found.heat_map(), HEAT_MAP_SIDE) if request.heat_map else None,
            }

        return await asyncio.to_thread(work)

    @router.post("/{kind}/embed", response_model=schema.Embedded)
    async def embed(kind: Kind, request: schema.Embed) -> Any:
        """Each item's unit vector."""
        classifier = classifiers.of_kind(kind)
        if not classifier.encoder.models:
            raise ZorseError("This server was started without a sentence embedder.")
        items = [item(classifier, given) for given in request.items]
        encoded = await asyncio.to_thread(classifier.read, items)
        errors = [encoded.errors.get(row) for row in range(len(items))]
        pairs = zip(encoded.vectors.tolist(), errors, strict=True)
        return {"vectors": [None if error else own for own, error in pairs], "errors": errors}

    @router.post("/{kind}/classifier", response_class=Response)
    async def save(kind: Kind, request: schema.Setup) -> Response:
        """The classifier as a file for `zorse.load` and `--classifier`."""
        if request.classifier is not None:  # it holds its owner's examples
            raise ZorseError("A classifier that was named at start-up is not for download.")
        content = await asyncio.to_thread(saving.to_bytes, await classifiers.get(kind, request))
        return Response(content, media_type="application/octet-stream")

    return router
