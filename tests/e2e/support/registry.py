"""Debian's docker-registry on loopback, with images that umoci makes and skopeo pushes."""

import json
import os
import tempfile
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest

from support.daemons import daemon
from support.files import Files, write_files
from support.server import Request, Response, free_port
from support.tools import output_of, require_tool

MANIFEST = "application/vnd.oci.image.manifest.v1+json"
INDEX = "application/vnd.oci.image.index.v1+json"


@contextmanager
def serve_registry(folder: Path, auth: dict[str, Any] | None = None) -> Iterator[str]:
    """Serves the storage in the folder, and gives its `host:port`."""
    port = free_port()
    settings = {
        "version": "0.1",
        "log": {"level": "error"},
        "storage": {"filesystem": {"rootdirectory": str(folder / "storage")}},
        "http": {"addr": f"127.0.0.1:{port}"},
    }
    path = folder / f"{port}.yaml"
    path.write_text(json.dumps(settings | ({"auth": auth} if auth else {})))
    with daemon([require_tool("docker-registry"), "serve", path], port, folder / f"{port}.log"):
        yield f"127.0.0.1:{port}"


class Registry:
    """Images are built under a name in an OCI layout, and then pushed as `repository:tag`."""

    def __init__(self, folder: Path, host: str) -> None:
        self.folder = folder
        self.host = host
        self.url = f"http://{host}"
        self.layout = folder / "layout"
        output_of(require_tool("umoci"), "init", "--layout", self.layout)

    def umoci(self, verb: str, name: str, *arguments: object) -> None:
        rootless = ["--rootless"] if os.geteuid() != 0 and verb in ("insert", "unpack") else []
        output_of(require_tool("umoci"), verb, *rootless, "--image", f"{self.layout}:{name}", *arguments)

    def build(self, name: str, files: Files | Path, base: str = "", env: str = "", machine: str = "amd64") -> str:
        """Adds a layer with the files, or with what a folder holds, to `base` or to nothing."""
        if base:
            self.umoci("tag", base, name)
        else:
            self.umoci("new", name)
        with tempfile.TemporaryDirectory() as folder:
            if not isinstance(files, Path):
                write_files(Path(folder), files)
            self.umoci("insert", name, files if isinstance(files, Path) else folder, "/")
        self.umoci("config", name, "--architecture", machine, *(["--config.env", env] if env else []))
        return name

    def push(self, name: str, reference: str, *options: str) -> None:
        places = f"oci:{self.layout}:{name}", f"docker://{self.host}/{reference}"
        output_of(
            require_tool("skopeo"), "--insecure-policy", "copy", "--quiet", "--dest-tls-verify=false", *options, *places
        )

    def ask(self, method: str, target: str, headers: Mapping[str, str], body: bytes | None = None) -> Response:
        request = urllib.request.Request(self.url + target, body, dict(headers), method=method)
        try:
            answer = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
        except urllib.error.HTTPError as error:
            answer = error
        with answer:
            return Response(answer.status, answer.read(), dict(answer.headers))

    def forward(self, request: Request) -> Response:
        """A handler for a server in front of the registry."""
        headers = {name: request.headers[name] for name in ("Accept", "Range") if name in request.headers}
        return self.ask(request.method, request.target, headers)

    def manifest(self, reference: str) -> Response:
        return self.ask("GET", "/v2/{}/manifests/{}".format(*reference.split(":")), {"Accept": f"{MANIFEST}, {INDEX}"})

    def digest(self, reference: str) -> str:
        return self.manifest(reference).headers["Docker-Content-Digest"]

    def layers(self, reference: str) -> list[dict[str, Any]]:
        return list(json.loads(self.manifest(reference).body)["layers"])

    def push_index(self, reference: str, images: Mapping[str, str]) -> None:
        """Joins images of the same repository, by architecture. An empty one names no platform."""
        entries = []
        for machine, image in images.items():
            found = self.manifest(image)
            entry = {"mediaType": found.headers["Content-Type"], "digest": self.digest(image), "size": len(found.body)}
            entries.append(entry | ({"platform": {"os": "linux", "architecture": machine}} if machine else {}))
        body = json.dumps({"schemaVersion": 2, "mediaType": INDEX, "manifests": entries}).encode()
        answer = self.ask("PUT", "/v2/{}/manifests/{}".format(*reference.split(":")), {"Content-Type": INDEX}, body)
        assert answer.status == 201, answer.body


@pytest.fixture(scope="module")
def registry(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Registry]:
    folder = tmp_path_factory.mktemp("registry")
    with serve_registry(folder) as host:
        yield Registry(folder, host)
