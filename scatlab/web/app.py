"""The web application: the page's files, and a `Room` behind `/api/`."""

import logging
import mimetypes
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from scatlab.errors import ScatlabError
from scatlab.web.guard import Guard, read_json
from scatlab.web.narration import sentence
from scatlab.web.opponents import AgentFailed
from scatlab.web.room import Room, Stale
from scatlab.web.saves import CannotSave, NoSuchGame, TooManyGames

STATIC = Path(__file__).parent / "static"
_STATUSES = {NoSuchGame: 404, Stale: 409, TooManyGames: 429, AgentFailed: 500, CannotSave: 507}
_DOWNLOAD = {"Content-Disposition": 'attachment; filename="scatlab-game.jsonl"'}


def _endpoint(method: Callable[..., Any], *query: str) -> Callable[[Request], Awaitable[Response]]:
    """Calls a method of the room with the path's parts, the named query parameters and a POST's body."""

    def respond(arguments: dict[str, object]) -> Response:
        answer = method(**arguments)
        if isinstance(answer, str):
            return Response(answer, media_type="application/jsonl", headers=_DOWNLOAD)
        return JSONResponse(answer)

    async def endpoint(request: Request) -> Response:
        arguments = {**request.path_params, **{name: request.query_params.get(name) for name in query}}
        if request.method == "POST":
            arguments["body"] = await read_json(request)
        return await run_in_threadpool(respond, arguments)

    return endpoint


def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)
    if status >= 500:
        logging.getLogger(__name__).error("%s", error.__cause__ or error)
    state = {"state": error.state} if isinstance(error, Stale) else {}
    return JSONResponse({"error": sentence(str(error)), **state}, status)


def create_app(room: Room, host: str = "127.0.0.1") -> Starlette:
    # Windows takes these types from a registry that is often wrong, and a browser runs no module of the wrong type.
    for kind, suffix in (("text/javascript", ".js"), ("text/css", ".css"), ("image/svg+xml", ".svg")):
        mimetypes.add_type(kind, suffix)
    api = [
        Route("/options", _endpoint(room.options)),
        Route("/games", _endpoint(room.games)),
        Route("/games", _endpoint(room.start, "game_id"), methods=["POST"]),
        Route("/games/{game_id}", _endpoint(room.state)),
        Route("/games/{game_id}", _endpoint(room.delete), methods=["DELETE"]),
        Route("/games/{game_id}/moves", _endpoint(room.move), methods=["POST"]),
        Route("/games/{game_id}/hint", _endpoint(room.hint, "counter")),
        Route("/games/{game_id}/review", _endpoint(room.review, "hand")),
        Route("/games/{game_id}/luck", _endpoint(room.luck, "hand")),
        Route("/games/{game_id}/records", _endpoint(room.records)),
    ]
    return Starlette(
        routes=[Mount("/api", routes=api), Mount("/", StaticFiles(directory=STATIC, html=True))],
        middleware=[Middleware(Guard, host=host)],
        exception_handlers={ScatlabError: _refused, HTTPException: _refused},
    )
