"""Loopback servers that stand in for a webhook and a mail server."""

import email
import email.policy
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

from aiosmtpd.controller import Controller

from tests.support.servers import free_port


@contextmanager
def webhook():
    """Gives `.url`, the `.received` JSON bodies and `.requests`; set `.status` to refuse."""
    hook = SimpleNamespace(received=[], requests=[], status=200)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            hook.requests.append(self)
            if hook.status == 200:
                hook.received.append(json.loads(body))
            self.send_response(hook.status)
            self.send_header("Location", "/login")
            self.end_headers()
            self.wfile.write(b"ok")

        def do_GET(self):
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        hook.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield hook
        finally:
            server.shutdown()


@contextmanager
def mailbox():
    """Gives `.url` for a channel, and the `.received` messages."""
    box = SimpleNamespace(received=[])

    class Handler:
        async def handle_DATA(self, _server, _session, envelope):
            box.received.append(
                email.message_from_bytes(envelope.content, policy=email.policy.default)
            )
            return "250 OK"

    server = Controller(Handler(), "127.0.0.1", free_port(), ready_timeout=60)
    box.url = f"mailto://127.0.0.1:{server.port}?from=steelcast@example.com&to=buyer@example.com"
    server.start()
    try:
        yield box
    finally:
        server.stop()
