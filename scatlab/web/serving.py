"""Claims a port and runs the application on it."""

import errno
import ipaddress
import os
import socket
import threading
from contextlib import suppress
from typing import Self

import uvicorn
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp

from scatlab.errors import ScatlabError, shown


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any free one."""
    try:
        # Without `type`, Windows answers with a kind of socket that asyncio refuses.
        addresses = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
    except (OSError, UnicodeError):
        raise ScatlabError(f"cannot listen on {shown(host)}: it is not an address or a known name") from None
    family, kind, protocol, _, address = addresses[0]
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


def _url_of(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


class _Uvicorn(uvicorn.Server):
    """Sets `started_up` once it answers."""

    def __init__(self, app: ASGIApp) -> None:
        config = uvicorn.Config(
            app,
            log_config=None,  # its own would close the handlers of the program that serves the table
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        super().__init__(config)
        self.started_up = threading.Event()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await run_in_threadpool(int)  # the pool's first use is slow, and should not fall on a move
        await super().startup(sockets)
        self.started_up.set()


class Server:
    """Serves an application from a thread of its own, so that it also works beside a notebook's event loop."""

    def __init__(self, app: ASGIApp, listener: socket.socket) -> None:
        host, port = listener.getsockname()[:2]
        self.url = _url_of(host, port)
        self.is_private = ipaddress.ip_address(host).is_loopback  # only this machine can connect
        self._uvicorn = _Uvicorn(app)
        self._stopped = threading.Event()
        threading.Thread(target=self._serve, args=(listener,), daemon=True).start()
        self._uvicorn.started_up.wait()
        if not self._uvicorn.started:
            raise ScatlabError(f"the server at {self.url} could not start")

    def _serve(self, listener: socket.socket) -> None:
        try:
            self._uvicorn.run([listener])
        finally:
            listener.close()
            self._uvicorn.started_up.set()
            self._stopped.set()

    def wait(self) -> None:
        """Serves until Ctrl-C, or until another thread calls `close`."""
        with suppress(KeyboardInterrupt), self:
            # On Windows, Ctrl-C does not interrupt a wait that has no time limit.
            while not self._stopped.wait(0.5):
                pass

    def close(self) -> None:
        self._uvicorn.should_exit = True
        self._stopped.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
