"""Saying that a port is taken before a server spends its start-up finding out."""

import socket

from steelcast_schemas.errors import SteelcastError


def require_free(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        raise SteelcastError(
            f"Port {port} is not free. Stop what uses it, or choose another with --port."
        ) from None
