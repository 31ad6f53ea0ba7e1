"""Keeps other web sites away from the table, and bounds what a request may hold."""

import json
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST_BYTES = 8192
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_HOST = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[a-z0-9._-]+))(?::[0-9]{1,5})?")
_TOO_LARGE = f"A request may hold at most {MAX_REQUEST_BYTES:,} bytes."
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def _error(status: int, message: str) -> JSONResponse:
    return JSONResponse({"error": message}, status)


class Guard:
    """Middleware. `host` is the address or name that the server was told to listen on."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app = app
        self._host = host.lower()

    def _is_own_name(self, host: str, scope: Scope) -> bool:
        """A foreign name that resolves to this machine would make a foreign page count as the table's own."""
        parts = _HOST.fullmatch(host)
        if not parts:
            return False
        reached_at = scope["server"][0] if scope.get("server") else self._host
        return (parts["ipv6"] or parts["name"]) in (*_LOOPBACK, self._host, reached_at)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._is_own_name(host, scope):
            return _error(
                403, "The table does not answer to that host name. Use the address that scatlab play printed."
            )
        has_foreign_origin = any(origin.lower() != f"http://{host}" for origin in headers.getlist("origin"))
        # Another site may link to the page, but may not call the routes.
        is_from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if has_foreign_origin or (is_from_elsewhere and scope["path"].startswith("/api/")):
            return _error(403, "The table answers only its own page.")
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length[:20]) > MAX_REQUEST_BYTES:
            return _error(413, _TOO_LARGE)
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        app = refusal or self._app
        await app(scope, receive, send_with_headers)


async def read_json(request: Request) -> object:
    """The request's JSON. It counts the bytes itself, since a chunked request states no length."""
    media_type = request.headers.get("content-type", "").partition(";")[0]
    if media_type.strip().lower() != "application/json":
        raise HTTPException(415, "Send JSON, with the Content-Type application/json.")
    body = b""
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_REQUEST_BYTES:
                raise HTTPException(413, _TOO_LARGE)
        return json.loads(body)
    except (ValueError, RecursionError, ClientDisconnect):
        raise HTTPException(400, "The request is not valid JSON.") from None
