"""HTTP servers on loopback."""

import socket
import ssl
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    body: bytes

    @property
    def path(self) -> str:
        return unquote(urlsplit(self.target).path)


@dataclass
class Response:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


Handler = Callable[[Request], Response | None]
PIECE = 1 << 20


class Listener(ThreadingHTTPServer):
    # With the default of 5, a client that opens many connections at once waits a second for most of them.
    request_queue_size = 256


class Server:
    """Answers with `handler`, or hangs up where that gives None, and records the requests.

    With `tls` it is also an HTTPS proxy that connects nowhere, and answers in place of every host itself.
    """

    def __init__(self, handler: Handler) -> None:
        self.handler = handler
        self.requests: list[Request] = []
        self.tls: ssl.SSLContext | None = None
        self.tunnels: list[str] = []
        # Is told the size of each piece of a body, and may wait.
        self.before_sending: Callable[[int], None] = lambda size: None
        server = self

        class Connection(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def answer(self) -> None:
                length = int(self.headers.get("Content-Length", 0))
                body = self.rfile.read(length)
                # A client that is killed may leave half a request.
                if len(body) < length:
                    self.close_connection = True
                    return
                request = Request(self.command, self.path, self.headers, body)
                server.requests.append(request)
                response = server.handler(request)
                if response is None:
                    self.close_connection = True
                    return
                self.send_response(response.status)
                for name, value in ({"Content-Length": str(len(response.body))} | response.headers).items():
                    self.send_header(name, value)
                self.end_headers()
                if self.command == "HEAD":
                    return
                for start in range(0, len(response.body), PIECE):
                    piece = memoryview(response.body)[start : start + PIECE]
                    server.before_sending(len(piece))
                    self.wfile.write(piece)

            do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = answer

            def do_CONNECT(self) -> None:
                server.tunnels.append(self.path)
                self.send_response(403 if server.tls is None else 200)
                self.end_headers()
                self.close_connection = server.tls is None
                if server.tls is not None:
                    self.request = server.tls.wrap_socket(self.connection, server_side=True)
                    self.setup()

            def finish(self) -> None:
                super().finish()
                if isinstance(self.request, ssl.SSLSocket):
                    self.request.close()

            def log_message(self, format: str, *args: object) -> None:
                pass

        self._httpd = Listener(("127.0.0.1", 0), Connection)
        self.host = f"127.0.0.1:{self._httpd.server_port}"
        self.url = f"http://{self.host}"
        threading.Thread(target=self._httpd.serve_forever, args=(0.02,), daemon=True).start()

    def close(self) -> None:
        self._httpd.shutdown()
        self._httpd.server_close()


def folder_handler(root: Path, ranges: bool = True) -> Handler:
    """Serves a folder's files, and byte ranges unless told not to."""

    def handle(request: Request) -> Response:
        path = root / request.path.lstrip("/")
        if not path.is_file():
            return Response(404)
        headers = {"Content-Type": "application/octet-stream"}
        if not ranges:
            return Response(200, path.read_bytes(), headers)
        headers["Accept-Ranges"] = "bytes"
        if "Range" not in request.headers:
            return Response(200, path.read_bytes(), headers)
        size = path.stat().st_size
        first, last = request.headers["Range"].removeprefix("bytes=").split("-")
        start = int(first) if first else max(size - int(last), 0)
        end = min(int(last) + 1, size) if first and last else size
        with path.open("rb") as file:
            file.seek(start)
            return Response(206, file.read(end - start), headers | {"Content-Range": f"bytes {start}-{end - 1}/{size}"})

    return handle


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
