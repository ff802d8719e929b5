"""Serving to this machine's user alone, and not to the web pages that they have open."""

import socket
from collections.abc import Mapping

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from steelcast_schemas.errors import SteelcastError

ADDRESS = "127.0.0.1"

_NAMES = (ADDRESS, "localhost", "[::1]")
_REFUSAL = "steelcast answers only its own pages, at 127.0.0.1 or localhost."


def require_free(port: int) -> None:
    """Say that a port is taken before a server spends its start-up finding out."""
    try:
        socket.create_server((ADDRESS, port)).close()
    except OSError:
        raise SteelcastError(
            f"Port {port} is not free. Stop what uses it, or choose another with --port."
        ) from None


def own_pages_only(app: ASGIApp) -> ASGIApp:
    """Refuse whatever a browser sends for another site, before the server sees it.

    CORS would not do: it lets a simple POST and a websocket through, and only hides the answer.
    Prefect allows every origin, and MLflow every port of localhost.
    """

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _is_own(scope.get("method", ""), Headers(scope=scope)):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse(_REFUSAL, 403)(scope, receive, send)

    return guarded


def _is_own(method: str, headers: Mapping[str, str]) -> bool:
    # A site can point its own name at this machine. The port is free, for tunnels.
    host = headers.get("host", "").lower()
    name, _, port = host.rpartition(":")
    if (name if port.isdigit() else host) not in _NAMES:
        return False
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return False
    # Scripts, images and frames come without an origin. A link may be followed from anywhere.
    link = method == "GET" and headers.get("sec-fetch-dest") == "document"
    return link or headers.get("sec-fetch-site", "none") in ("none", "same-origin")
