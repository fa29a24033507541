"""Wheels, a loopback index that serves them, and a small C++ provider with extensions built for its releases."""

import hashlib
import html
import json
import random
import re
import subprocess
import zipfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pytest

from support.program import Program, Result
from support.repository import Repository
from support.server import Handler, Request, Response, Server, folder_handler

NATIVE = "py3-none-manylinux_2_28_x86_64"


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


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
        """`tag` may start with a build tag. `entry` takes `yanked` and `requires_python`."""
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

    def page(self, names: Iterable[str]) -> Response:
        files, anchors = [], []
        for name in names:
            entry = self.entries[name]
            url = "../../files/" + quote(name)
            facts = {"requires-python": entry.get("requires_python"), "yanked": entry.get("yanked")}
            facts = {key: value for key, value in facts.items() if value is not None}
            hashes = {"sha256": entry["sha256"]} if self.hashes else {}
            files.append({"filename": name, "url": url, "hashes": hashes, "core-metadata": self.metadata} | facts)
            facts |= {"dist-info-metadata": "true"} if self.metadata else {}
            attributes = "".join(f' data-{key}="{html.escape(str(value))}"' for key, value in facts.items())
            fragment = f"#sha256={entry['sha256']}" if self.hashes else ""
            anchors.append(f'<a href="{url}{fragment}"{attributes}>{name}</a><br>')
        if self.json:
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
        names = [file for file in self.entries if normalised(file.split("-")[0]) == name]
        return self.page(names) if area == "simple" and names else Response(404)

    def wheels_read(self) -> set[str]:
        return {name for name in self.sent if name.endswith(".whl")}


HEADER = """
namespace acme {
void check(int code, const char* file, const char* function, %(line)s line_number, bool verbose);
struct Options { int level; %(padding)s int flags; };
int configure(Options options);
}
"""
LIBRARY = """
#include "acme.h"
void acme::check(int, const char*, const char*, %(line)s, bool) {}
int acme::configure(Options options) { return options.flags; }
"""
EXTENSION = """
#include "acme.h"
extern "C" int run() { acme::check(0, "", "", 1, true); return acme::configure({}); }
"""


class Acme:
    """Builds `libacme.so` and extensions of it. The ABI `new` changes a parameter of `old`, and `wide` a layout."""

    ABIS = {
        "old": {"line": "int", "padding": ""},
        "new": {"line": "unsigned int", "padding": ""},
        "wide": {"line": "int", "padding": "long padding[4];"},
    }
    LIBRARY_ENTRY = {
        "wheels": ["acme"],
        "module": "acme",
        "companions": ["acme-vision"],
        "preloads": ["libacme*.so"],
        "sonames": ["libacme*.so"],
    }

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def compile(self, abi: str, output: str, source: str, *options: str) -> bytes:
        folder = self.folder / abi
        if not (folder / output).exists():
            folder.mkdir(exist_ok=True)
            (folder / "acme.h").write_text(HEADER % self.ABIS[abi])
            command = ["g++", "-shared", "-fPIC", "-s", "-o", output, "-x", "c++", "-", *options]
            subprocess.run(command, input=source, text=True, cwd=folder, check=True)
        return (folder / output).read_bytes()

    def provider(self, abi: str, salt: str = "", filler: int = 0) -> dict[str, bytes]:
        """The files of a release. `salt` makes it another build; `filler` is the size of a second library."""
        library = self.compile(abi, "libacme.so", LIBRARY % self.ABIS[abi], "-Wl,-soname,libacme.so")
        files = {
            "acme/__init__.py": b"import ctypes\nctypes.CDLL(__path__[0] + '/lib/libacme.so')\n",
            "acme/lib/libacme.so": library + salt.encode(),
            "acme/include/acme.h": (HEADER % self.ABIS[abi]).encode(),
        }
        if filler:
            large = self.compile(abi, "libacme_large.so", "int large;", "-Wl,-soname,libacme_large.so")
            files["acme/lib/libacme_large.so"] = large + random.Random(salt).randbytes(filler)
        return files

    def extension(self, package: str, abi: str, salt: str = "") -> dict[str, bytes]:
        """The files of a wheel that relies on `import acme` to have loaded the library."""
        self.provider(abi)
        binary = self.compile(abi, "ops.so", EXTENSION, "-L.", "-lacme")
        loader = b"import ctypes, acme\nctypes.CDLL(__path__[0] + '/_ops.so')\n"
        return {f"{package}/__init__.py": loader, f"{package}/_ops.so": binary + salt.encode()}


class WheelProject:
    """A repository whose wheels come from `index`, with acme in the catalogue."""

    def __init__(self, abibot: Program, repository: Repository, index: Index) -> None:
        self.abibot = abibot
        self.repository = repository
        self.settings: dict[str, Any] = {
            "sources": {"python": [index.url]},
            "libraries": {"acme": dict(Acme.LIBRARY_ENTRY)},
        }

    def run(self, *arguments: object) -> Result:
        return self.abibot(*arguments, "--config", self.abibot.config(self.settings))

    def change(self, before: str | Mapping[str, str], after: str | Mapping[str, str]) -> None:
        """Commits base and head. A text stands for requirements.txt."""
        for files in (before, after):
            self.repository.commit({"requirements.txt": files} if isinstance(files, str) else files)

    def review(self, *options: str, form: str = "json") -> Result:
        commits = ["--repo", self.repository.path, "--base", "HEAD~", "--head", "HEAD"]
        return self.run("review", *commits, "--format", form, *options)


@pytest.fixture
def python_index(tmp_path: Path, http_server: Callable[[Handler], Server]) -> Index:
    return Index(tmp_path / "index", http_server)


@pytest.fixture(scope="session")
def acme(tmp_path_factory: pytest.TempPathFactory) -> Acme:
    return Acme(tmp_path_factory.mktemp("acme"))


@pytest.fixture
def wheel_project(abibot: Program, repository: Repository, python_index: Index) -> WheelProject:
    return WheelProject(abibot, repository, python_index)
