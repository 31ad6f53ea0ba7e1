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


class Guard:
    """Middleware. `host` is the address or name that the server was told to listen on."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app = app
        self._host = host.lower()

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        parts = _HOST.fullmatch(host)
        # A foreign name that resolves to this machine would make a foreign page count as the table's own.
        reached_at = scope["server"][0] if scope.get("server") else self._host
        if not parts or (parts["ipv6"] or parts["name"]) not in (*_LOOPBACK, self._host, reached_at):
            return 403, "The table does not answer to that host name. Use the address that scatlab play printed."
        from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if any(origin.lower() != f"http://{host}" for origin in headers.getlist("origin")) or (
            from_elsewhere and scope["path"].startswith("/api/")
        ):
            return 403, "The table answers only its own page."
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length[:20]) > MAX_REQUEST_BYTES:
            return 413, _TOO_LARGE
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        app = JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self._app
        await app(scope, receive, send_with_headers)


async def read_json(request: Request) -> object:
    """The request's JSON. It counts the bytes itself, since a chunked request states no length."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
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
