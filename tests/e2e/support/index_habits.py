"""Makes an index on loopback behave as some public ones do."""

import ssl
from pathlib import Path

from support.python_index import Index
from support.server import Request, Response
from support.tools import output_of, require_tool

TORCH_HOST = "download.pytorch.org"


def fail_once(index: Index) -> None:
    """Each client gets a 503 for the first page that it asks for, and half of the first file."""
    inner = index.server.handler
    failed: set[tuple[str, bool]] = set()

    def handle(request: Request) -> Response | None:
        response = inner(request)
        is_file = request.path.startswith("/files/")
        kind = (request.headers["User-Agent"].split("/")[0], is_file)
        if response is None or request.method != "GET" or kind in failed:
            return response
        failed.add(kind)
        if not is_file:
            return Response(503)
        headers = response.headers | {"Content-Length": str(len(response.body)), "Connection": "close"}
        return Response(response.status, response.body[: len(response.body) // 2], headers)

    index.server.handler = handle


def store_on_s3(index: Index) -> None:
    """Links hold a bare `+`, which the store takes for a space. uv, which sends it as it is, is let through."""
    inner = index.server.handler

    def handle(request: Request) -> Response | None:
        if "+" in request.target and not request.headers["User-Agent"].startswith("uv/"):
            return Response(404)
        response = inner(request)
        if response is not None and not request.path.startswith("/files/"):
            response.body = response.body.replace(b"%2B", b"+")
        return response

    index.server.handler = handle


def serve_as_torch_backend(index: Index, backend: str) -> dict[str, str]:
    """uv has the address of PyTorch's index built in, so the index answers for it as a proxy. Gives the variables."""
    key, certificate = (Path(index.folder, name) for name in ("tls.key", "tls.crt"))
    options = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", key, "-subj", "/CN=test"]
    options += ["-addext", f"subjectAltName=DNS:{TORCH_HOST}", "-addext", "basicConstraints=CA:FALSE"]
    output_of(require_tool("openssl"), "req", "-x509", *options, "-out", certificate)
    index.server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    index.server.tls.load_cert_chain(certificate, key)

    def handle(request: Request) -> Response | None:
        target = request.target.replace(f"/whl/{backend}/", "/simple/").replace("/whl/files/", "/files/")
        return index.handle(Request(request.method, target, request.headers, request.body))

    index.server.handler = handle
    return {"https_proxy": index.server.url, "SSL_CERT_FILE": str(certificate)}
