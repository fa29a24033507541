"""Real packages, beside installing and importing them."""

import shlex
import sys
import threading
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

from measure import Row, abibot, expect, measure
from network import distant_index, uv_install
from packaging.utils import parse_wheel_filename
from support.repository import Repository

BYTES_PER_SECOND = 100e6
IMPORT_EACH = "import sys; [__import__(name) for name in sys.argv[1:]]"


class Link:
    """One line that all connections share."""

    def __init__(self) -> None:
        self.sent = 0
        self._free_at = 0.0
        self._lock = threading.Lock()

    def carry(self, size: int) -> None:
        with self._lock:
            self.sent += size
            self._free_at = done = max(self._free_at, time.perf_counter() - 0.005) + size / BYTES_PER_SECOND
        time.sleep(max(done - time.perf_counter(), 0))


def torch_rows(wheels: Path, folder: Path) -> Iterator[Row]:
    index, link = distant_index(folder / "index", 0), Link()
    index.server.before_sending = link.carry
    for wheel in wheels.glob("*.whl"):
        (index.folder / wheel.name).symlink_to(wheel)
        with zipfile.ZipFile(wheel) as archive:
            name = min((name for name in archive.namelist() if name.endswith(".dist-info/METADATA")), key=len)
            (index.folder / f"{wheel.name}.metadata").write_bytes(archive.read(name))
        index.list(index.folder / wheel.name)
    project = Repository(folder / "project")
    for version in sorted(parse_wheel_filename(wheel.name)[1] for wheel in wheels.glob("torch-*.whl")):
        project.commit({"requirements.txt": f"torch=={version}\ntorchvision\n"})

    peer = uv_install(folder, index, f"{folder}/uv/env/bin/python -c 'import torch; print(1); import torchvision'")
    expect(peer.status != 0 and peer.out == "1\n", f"only the import of torchvision to fail: {peer.out}")
    link.sent = 0
    commits = ["--repo", project.path, "--base", "HEAD^", "--head", "HEAD"]
    python = "{}.{}".format(*sys.version_info)
    settings = {"sources": {"python": [index.url]}, "targets": {"requirements.txt": {"python": python}}}
    ours = abibot(folder, "review", *commits, settings=settings, offline=False)
    broken = {finding["subject"] for finding in ours.json["findings"] if finding["severity"] == "error"}
    expect(broken == {"torchvision"} and ours.json["plan"]["patch"], "an error in torchvision, and a plan")
    share = link.sent / ours.count / sum(wheel.stat().st_size for wheel in wheels.glob("*.whl"))
    yield Row(f"A torch bump at 100 MB/s, {share:.0%} of the bytes fetched", ours, "uv pip install, import", peer)
    index.server.close()


def environment_rows(prefix: Path, folder: Path) -> Iterator[Row]:
    site = next(prefix.glob("lib/python3.??/site-packages"))
    modules = [path.relative_to(site) for path in site.rglob("*.cpython-*.so")]
    packages = sorted({path.parts[0] for path in modules if (site / path.parts[0] / "__init__.py").exists()})
    peer = measure(
        f"env -u PYTHONDONTWRITEBYTECODE {prefix}/bin/python -c {shlex.quote(IMPORT_EACH)} {' '.join(packages)}"
    )
    expect(peer.status == 0, f"the packages to import: {peer.out}")
    for warm in (False, True):
        ours = abibot(folder, "check", "--env", prefix, warm=warm)
        expect(ours.status == 0, f"no error: {ours.out}")
        work = f"`check --env`, {len(modules)} modules, {'warm' if warm else 'cold'}"
        yield Row(work, ours, f"Importing their {len(packages)} packages", peer)
