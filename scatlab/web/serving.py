"""Claims a port and runs the application on it."""

import errno
import ipaddress
import os
import socket
from collections.abc import Callable

import uvicorn
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp

from scatlab.errors import ScatlabError, shown


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any free one."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, proto=socket.IPPROTO_TCP)[0]
    except (OSError, UnicodeError):
        raise ScatlabError(f"cannot listen on {shown(host)}: it is not an address or a known name") from None
    # With the protocol named, asyncio turns off Nagle's algorithm, which would hold each answer back by 40 ms.
    listener = socket.socket(family, kind, protocol)
    try:
        if os.name == "posix":  # lets a restart have its port back at once; on Windows it would share a port in use
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen()
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            raise ScatlabError(
                f"port {port} is in use, perhaps by another scatlab play. "
                "Choose another with --port, or any free one with --port 0"
            ) from None
        raise ScatlabError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    return listener


def is_private(listener: socket.socket) -> bool:
    """Whether only this machine can connect."""
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


class Server(uvicorn.Server):
    """Calls `ready` once it answers."""

    def __init__(self, app: ASGIApp, ready: Callable[[], None]) -> None:
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        super().__init__(config)
        self._ready = ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await run_in_threadpool(int)  # the pool's first use is slow, and should not fall on a move
        await super().startup(sockets)
        self._ready()
