"""Makes wheels, and serves them from an index on loopback."""

import hashlib
import html
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pytest

from support.server import Handler, Request, Response, Server, folder_handler

NATIVE = "py3-none-manylinux_2_28_x86_64"


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def attribute(key: str, value: object) -> str:
    return f" data-{key}" if value is True else f' data-{key}="{html.escape(str(value))}"'


@cache
def project_of(file: str) -> str:
    return normalised(file.split("-")[0])


class Index:
    """A simple index at `url`, in HTML or JSON. `folder` holds its wheels."""

    def __init__(self, folder: Path, serve: Callable[[Handler], Server]) -> None:
        self.folder = folder
        folder.mkdir()
        self.entries: dict[str, dict[str, Any]] = {}
        self.json = False
        self.ranges = True
        self.hashes = True
        self.metadata = False
        self.sent: dict[str, int] = {}
        self.server = serve(self.handle)
        self.url = self.server.url + "/simple"

    def add(
        self,
        name: str,
        version: str,
        files: Mapping[str, bytes] | None = None,
        requires: Iterable[str] = (),
        tag: str = NATIVE,
        **entry: Any,
    ) -> Path:
        """`tag` may start with a build tag. `entry` takes `requires_python`, `uploaded` and `yanked`."""
        stem = f"{name.replace('-', '_')}-{version}"
        requires = list(requires)
        extras = sorted(set(re.findall(r"extra == '(\w+)'", " ".join(requires))))
        lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        lines += [f"Provides-Extra: {extra}" for extra in extras] + [f"Requires-Dist: {line}" for line in requires]
        metadata = "\n".join(lines) + "\n"
        path = self.folder / f"{stem}-{tag}.whl"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as wheel:
            for member, content in (files or {}).items():
                wheel.writestr(member, content)
            wheel.writestr(f"{stem}.dist-info/METADATA", metadata)
            wheel.writestr(f"{stem}.dist-info/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n")
            wheel.writestr(f"{stem}.dist-info/RECORD", "")
        path.with_name(path.name + ".metadata").write_text(metadata)
        self.list(path, **entry)
        return path

    def list(self, path: Path, **entry: Any) -> None:
        """Lists a file of the folder with the hash that it has now."""
        with path.open("rb") as file:
            self.entries[path.name] = entry | {"sha256": hashlib.file_digest(file, "sha256").hexdigest()}

    def page(self, names: Iterable[str], as_json: bool = False) -> Response:
        files, anchors = [], []
        for name in names:
            entry = self.entries[name]
            url = "../../files/" + quote(name)
            facts = {"requires-python": entry.get("requires_python"), "yanked": entry.get("yanked")}
            facts["upload-time"] = entry.get("uploaded")
            facts = {key: value for key, value in facts.items() if value is not None}
            hashes = {"sha256": entry["sha256"]} if self.hashes else {}
            size = {"size": (self.folder / name).stat().st_size} if self.metadata else {}
            described = {"filename": name, "url": url, "hashes": hashes, "core-metadata": self.metadata}
            files.append(described | size | facts)
            facts |= {"dist-info-metadata": "true"} if self.metadata else {}
            attributes = "".join(attribute(key, value) for key, value in facts.items())
            fragment = f"#sha256={entry['sha256']}" if self.hashes else ""
            anchors.append(f'<a href="{url}{fragment}"{attributes}>{name}</a><br>')
        if as_json:
            body = json.dumps({"meta": {"api-version": "1.0"}, "files": files})
            return Response(200, body.encode(), {"Content-Type": "application/vnd.pypi.simple.v1+json"})
        body = "<!DOCTYPE html><html><body>\n" + "\n".join(anchors) + "\n</body></html>"
        return Response(200, body.encode(), {"Content-Type": "text/html"})

    def handle(self, request: Request) -> Response | None:
        """`/links/all/` is one page with every file."""
        _, area, name, *_ = request.path.split("/") + [""]
        if area == "files":
            local = Request(request.method, "/" + quote(name), request.headers, b"")
            response = folder_handler(self.folder, self.ranges)(local)
            assert response is not None
            self.sent[name] = self.sent.get(name, 0) + len(response.body)
            return response
        if request.path == "/links/all/":
            return self.page(self.entries)
        names = [file for file in self.entries if project_of(file) == name]
        return self.page(names, self.json) if area == "simple" and names else Response(404)

    def wheels_read(self) -> set[str]:
        return {name for name in self.sent if name.endswith(".whl")}


@pytest.fixture
def python_index(tmp_path: Path, http_server: Callable[[Handler], Server]) -> Index:
    return Index(tmp_path / "index", http_server)
