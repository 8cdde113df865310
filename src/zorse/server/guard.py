"""What every request passes first: who may ask, how much, and how many at once."""

import hmac
import ipaddress
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zorse.server import limits

_PUBLIC = re.compile(r"/(health|openapi\.json|page/[\w.]+)?")  # they hold nothing of anyone's
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def _is_local(host: str) -> bool:
    name = re.sub(r":\d+$", "", host).strip("[]")
    try:
        return name.lower() == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def _too_large() -> HTTPException:
    return HTTPException(413, f"The body is larger than {limits.BODY_BYTES >> 20} MiB.")


def refusal(error: HTTPException) -> JSONResponse:
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token, self._waiting = app, token, 0

    def _check(self, headers: Headers, public: bool) -> None:
        host = headers.get("host", "")
        if self._token and not public:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            right = hmac.compare_digest(given.encode("latin-1"), self._token.encode())
            if scheme.lower() != "bearer" or not right:
                raise HTTPException(401, "This needs the token.", {"WWW-Authenticate": "Bearer"})
        if not self._token:  # another site cannot know a token, but can aim a browser here
            if not _is_local(host):
                raise HTTPException(403, "Without a token, the server answers to localhost alone.")
            if headers.get("origin", f"http://{host}").partition("://")[2] != host:
                raise HTTPException(403, "Another site's page may not use this server.")
        if int(headers.get("content-length", 0)) > limits.BODY_BYTES:
            raise _too_large()
        if not public and self._waiting >= limits.WAITING:
            raise HTTPException(429, "Too many requests are waiting.", {"Retry-After": "1"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        size = 0

        async def counted() -> Message:  # a chunked body states no length
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > limits.BODY_BYTES:
                raise _too_large()
            return message

        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            self._check(Headers(scope=scope), bool(_PUBLIC.fullmatch(scope["path"])))
        except HTTPException as error:
            return await refusal(error)(scope, receive, marked)
        self._waiting += 1
        try:
            return await self._app(scope, counted, marked)
        finally:
            self._waiting -= 1
