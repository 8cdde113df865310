"""The application: its routes, and the shape of its errors."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from zorse import ZorseError
from zorse.server import hub_routes, own_routes, table_routes
from zorse.server.batching import Batcher
from zorse.server.classifiers import Classifiers
from zorse.server.guard import Guard, refusal
from zorse.server.schema import Refusal

PAGE = Path(__file__).with_name("page")


def _cause(fault: dict[str, Any]) -> str:
    if isinstance(fault.get("input"), bytes):
        return "Send the body as JSON, with the header Content-Type: application/json."
    return f"{'.'.join(map(str, fault['loc'][1:])) or 'The body'}: {fault['msg']}."


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error)
    if isinstance(error, RequestValidationError):
        status, cause = 422, " ".join(map(_cause, error.errors()[:3]))
    else:
        unpaired = isinstance(error, UnicodeError)
        status, cause = 400, "A string holds half a surrogate pair." if unpaired else str(error)
    return refusal(HTTPException(status, cause[:1000].encode(errors="replace").decode()))


def create_app(classifiers: Classifiers, token: str | None = None) -> FastAPI:
    app = FastAPI(
        title="zorse",
        version=version("zorse"),
        docs_url=None,  # both pages load scripts from other sites
        redoc_url=None,
        responses={"4XX": {"model": Refusal}},
    )
    app.add_middleware(Guard, token=token)
    for fault in (
        HTTPException,
        RequestValidationError,
        ZorseError,
        UnicodeError,
        ClientDisconnect,
    ):
        app.add_exception_handler(fault, _refuse)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """The server listens only once its models are ready."""
        return {"status": "ready"}

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(PAGE / "index.html")

    batcher = Batcher()
    app.include_router(hub_routes.routes(classifiers, batcher))
    app.include_router(table_routes.router)
    app.include_router(own_routes.routes(classifiers, batcher))
    app.mount("/page", StaticFiles(directory=PAGE))
    return app
