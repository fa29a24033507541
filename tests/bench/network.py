"""Reviews of wheels on an index that is slow to answer, beside uv installing them."""

import time
from collections.abc import Iterator
from pathlib import Path

from measure import Row, Run, abibot, expect, measure
from support import acme
from support.installers import PYTHON, installed_in
from support.python_index import Index
from support.repository import Repository
from support.server import Request, Response, Server
from support.tools import require_tool

LATENCY = 0.1
PURE = "py3-none-any"


def distant_index(folder: Path, latency: float) -> Index:
    """As PyPI does, it has JSON pages, sizes and metadata files."""
    index = Index(folder, Server)
    index.json = index.metadata = True

    def handle(request: Request) -> Response | None:
        time.sleep(latency)
        return index.handle(request)

    index.server.handler = handle
    return index


def fill(index: Index, packages: int, extensions: int, rebuilt: bool) -> str:
    """Gives the requirements beside acme's. The pure packages form a tree in which each requires six others."""
    acme.add_releases(index)
    for i in range(extensions):
        for version, abi in [("0.3", "old"), ("0.4", "new")][: 1 + rebuilt]:
            index.add(f"ext{i}", version, acme.extension(f"ext{i}", abi, f"{i} {version}"), ["acme"])
    pure = packages - extensions - 1
    for i in range(pure):
        below = [f"pure{j}>=1" for j in range(6 * i + 6, min(6 * i + 12, pure))]
        index.add(f"pure{i}", "1.0", {f"pure{i}/__init__.py": b""}, below, PURE)
    return "".join([f"ext{i}==0.3\n" for i in range(extensions)] + [f"pure{i}\n" for i in range(min(6, pure))])


def review(folder: Path, index: Index, broken: int, warm: bool = False) -> Run:
    settings = {"sources": {"python": [index.url]}, "libraries": {"acme": acme.CATALOGUE_ENTRY}}
    commits = ["--repo", folder / "project", "--base", "HEAD^", "--head", "HEAD"]
    run = abibot(folder, "review", *commits, settings=settings, warm=warm, offline=False)
    errors = {finding["subject"] for finding in run.json["findings"] if finding["severity"] == "error"}
    expect(len(errors) == broken, f"{broken} broken extensions")
    expect(run.json["plan"]["patch"] and not run.json["plan"]["remain"], "a plan that mends them")
    return run


def commit_bump(folder: Path, requirements: str, more: dict[str, str] | None = None) -> None:
    project = Repository(folder / "project")
    for version in ("1.0", "2.0"):
        project.commit({"requirements.txt": f"acme=={version}\n{requirements}"} | (more or {}))


def uv_install(folder: Path, index: Index, then: str = "true") -> Run:
    """Into a new environment, with an empty cache."""
    place = folder / "uv"
    uv = f"{require_tool('uv')} -q --no-config --cache-dir {place}/cache"
    install = f"pip install --python {place}/env --index-url {index.url} -r {folder}/project/requirements.txt"
    run = measure(f"{uv} venv --python {PYTHON} {place}/env && {uv} {install} && {then}", empty=place)
    expect((place / "env").exists() and installed_in(place / "env"), f"uv to install: {run.out}")
    return run


def latency_rows(folder: Path) -> Iterator[Row]:
    for rebuilt, plan in ((False, "a revert"), (True, "42 new releases")):
        place = folder / str(rebuilt)
        place.mkdir()
        index = distant_index(place / "index", LATENCY)
        commit_bump(place, fill(index, 170, 42, rebuilt))
        peer = uv_install(place, index)
        expect(len(installed_in(place / "uv/env")) == 170, "uv to install 170 packages")
        for warm in (False, True):
            ours = review(place, index, 42, warm)
            expect(len(ours.json["plan"]["patch"].split("\n+")) - 2 == (42 if rebuilt else 1), plan)
            work = f"170 packages, 100 ms a reply, {'warm' if warm else 'cold'}; the plan is {plan}"
            yield Row(work, ours, "uv pip install", peer)
        index.server.close()


def variants(count: int, folder: Path) -> Run:
    index = distant_index(folder / "index", LATENCY)
    rows = "".join(f"  app{i}: {{files: [requirements.txt], cuda: '12.{i}'}}\n" for i in range(count))
    commit_bump(folder, fill(index, 170, 42, False), {".github/abibot.yaml": "targets:\n" + rows})
    run = review(folder, index, 42)
    expect(len(run.json["findings"][0]["targets"]) == count, f"{count} broken targets")
    return run


def packages(count: int, folder: Path) -> Run:
    """Without latency, which would hide the growth."""
    index = distant_index(folder / "index", 0)
    commit_bump(folder, fill(index, count, count // 4, False))
    return review(folder, index, count // 4)


def modules(count: int, folder: Path) -> Run:
    index = distant_index(folder / "index", 0)
    acme.add_releases(index)
    files = acme.extension("many", "old")
    copies = {f"many/_m{i}.cpython-312-x86_64-linux-gnu.so": files["many/_ops.so"] for i in range(count - 1)}
    index.add("many", "1.0", files | copies, ["acme"])
    commit_bump(folder, "many==1.0\n")
    return review(folder, index, 1)


def sharing_rows(folder: Path) -> Iterator[Row]:
    for work, few, many in ((variants, 1, 20), (packages, 120, 1200), (modules, 300, 3000)):
        runs = []
        for size in (few, many):
            place = folder / f"{work.__name__}-{size}"
            place.mkdir()
            runs.append(work(size, place))
        yield Row(f"{many:,} {work.__name__}", runs[1], f"abibot on {few:,}", runs[0])
