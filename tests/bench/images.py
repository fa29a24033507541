"""An image's inventory, read from an OCI layout that is served on loopback."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from measure import Row, Run, abibot, expect, measure


def blob(layout: Path, digest: str) -> Path:
    return layout / "blobs" / digest.replace(":", "/")


def first_manifest(layout: Path) -> Any:
    return json.loads((layout / "index.json").read_text())["manifests"][0]


@contextmanager
def serve_layout(layout: Path) -> Iterator[str]:
    """A registry that answers every tag with the layout's first image, and costs next to no time itself."""
    manifest = first_manifest(layout)

    class Connection(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            name = self.path.rsplit("/", 1)[1]
            path = blob(layout, name if ":" in name else manifest["digest"])
            self.send_response(200)
            self.send_header("Content-Type", manifest["mediaType"])
            self.send_header("Content-Length", str(path.stat().st_size))
            self.end_headers()
            with path.open("rb") as file:
                self.connection.sendfile(file)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Connection) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def inventory(layout: Path, folder: Path) -> Run:
    with serve_layout(layout) as url:
        settings = {"sources": {"images": {"registry.example": url}}}
        image = "docker://registry.example/bench:1"
        run = abibot(folder, "wheel", "/bin/true", "--with", image, settings=settings, offline=False)
    expect(first_manifest(layout)["digest"][:19] in run.out and not run.json["unchecked"], f"a read image: {run.out}")
    return run


def image_rows(layout: Path, folder: Path) -> Iterator[Row]:
    ours = inventory(layout, folder)
    layers = json.loads(blob(layout, first_manifest(layout)["digest"]).read_text())["layers"]
    files = [blob(layout, layer["digest"]) for layer in layers]
    for name in ("gzip", "igzip"):
        peer = measure(" && ".join(f"openssl sha256 {file} && {name} -dc <{file} >/dev/null" for file in files))
        expect(peer.status == 0 and all(f"= {file.name}" in peer.out for file in files), "the layers' digests")
        yield Row("An image's inventory", ours, f"{name} -d, openssl sha256", peer)
