"""The server's socket and process."""

import contextlib
import ipaddress
import signal
import socket
import sys
import warnings
from typing import Any

import uvicorn

from zorse.encoders import store
from zorse.errors import ZorseError

RECENT_PHRASES = 2048


def bound(host: str, port: int, token: str | None) -> socket.socket:
    """Bound before the models load, so that a port in use shows at once. It listens only after."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, kind, protocol, _, address = min(found, key=lambda each: each[0])  # IPv4 first
        if not token and not ipaddress.ip_address(address[0]).is_loopback:
            raise ZorseError(f"Others could reach {host}, so it needs --token or ZORSE_TOKEN.")
        own = socket.socket(family, kind, protocol)
        if sys.platform != "win32":  # there it would let two servers share a port
            own.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        own.bind(address)
    except (OSError, UnicodeError) as error:
        raise ZorseError(f"Cannot listen on {host}, port {port}: {error}.") from error
    return own


def run(app: Any, own: socket.socket) -> None:
    store.PHRASES.stop_writing(RECENT_PHRASES)
    warnings.filterwarnings("ignore", "Hard to tell apart")  # it would log a request's labels
    own.listen()
    host, port = own.getsockname()[:2]
    print(f"zorse: Serving http://{f'[{host}]' if ':' in host else host}:{port}/", file=sys.stderr)
    # uvicorn finishes the requests in flight, and then raises the signal again.
    signal.signal(signal.SIGTERM, lambda *_: None)
    config = uvicorn.Config(app, access_log=False, log_level="warning", server_header=False)
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([own])
