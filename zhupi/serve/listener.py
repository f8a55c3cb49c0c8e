"""The HTTP server that `zhupi serve` runs in its own process.

It needs no Ray, so the page is there at once. Serve's own proxy would open the port only after Ray starts.
"""

import asyncio
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from zhupi.errors import InputError, first_line

_KEEP_ALIVE_SECONDS = 90
"""As in Serve's proxy: longer than reverse proxies keep an idle connection."""
_FLUSH_SECONDS = 1


def open_port(host: str, port: int) -> socket.socket:
    """Return a socket that listens on `host` and `port`, or raise `InputError` if they cannot be used."""
    try:
        opened = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, UnicodeError, TypeError) as error:
        reason = first_line(error).partition(" (while")[0]
        raise InputError(
            f"cannot listen on {host}:{port} ({reason}); choose another --host or --port"
        ) from None
    opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return opened


@contextmanager
def listening(app: ASGIApp, opened: socket.socket) -> Iterator[Callable[[], None]]:
    """Serve `app` on the `opened` socket from a thread, and yield a function that stops it early."""
    config = uvicorn.Config(
        app,
        # httptools, the default, drops the body of a request with `Upgrade: h2c`, which Java's client sends.
        http="h11",
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="critical",
        access_log=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_FLUSH_SECONDS,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=lambda: asyncio.run(server.serve([opened])), name="http", daemon=True)

    def stop() -> None:
        server.should_exit = True
        thread.join()

    thread.start()
    try:
        yield stop
    finally:
        stop()
