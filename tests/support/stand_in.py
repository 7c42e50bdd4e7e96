"""A small HTTP server on loopback that stands in for an outside service."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


@dataclass
class Call:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    def one(self, name, default=None):
        return self.query.get(name, [default])[0]


@contextmanager
def stand_in(answer, tls=None):
    """`answer(call)` gives a body, or (status, body), or (status, body, headers).

    A header that is None is left out. The server keeps its `calls`.
    """

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            if self.headers["Expect"] == "100-continue":
                self.handle_expect_100()
            address = urlsplit(self.path)
            length = int(self.headers.get("Content-Length", 0))
            call = Call(
                self.command,
                address.path,
                parse_qs(address.query),
                self.headers,
                self.rfile.read(length),
            )
            server.calls.append(call)
            reply = answer(call)
            status, body, headers = (
                (*reply, {})[:3] if isinstance(reply, tuple) else (200, reply, {})
            )
            data = (
                body
                if isinstance(body, bytes)
                else (body if isinstance(body, str) else json.dumps(body)).encode()
            )
            self.send_response(status)
            for name, value in (
                {"Content-Type": "application/json", "Content-Length": len(data)} | headers
            ).items():
                if value is not None:
                    self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST = do_PATCH = do_PUT = respond  # noqa: N815

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls = []
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
