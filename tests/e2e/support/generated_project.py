"""Seeded indexes, and Dockerfiles that install from them in the many ways that pip and uv have."""

import random
from collections.abc import Callable
from pathlib import Path

from support import acme
from support.installers import PYTHON
from support.python_index import NATIVE, Index
from support.source_project import source_archive, source_project

ACME = {"1.0": "old", "1.1": "old", "2.0": "new", "2.1": "new", "3.0rc1": "new"}
KERNELS = {"0.3": "old", "0.4": "new", "0.5": "new"}
RANGES = ["acme", "acme>=1.1", "acme<2", "acme>=2", "acme==1.0", "acme==2.0"]
WANTED = [*RANGES, "acme>=1.0rc1", "acme~=1.0", "kernels", "kernels==0.3", "kernels==0.4", "kernels>=0.4"]
WANTED += ["server", "server==1", "server[gpu]", "bundle", "bundle==1", "torch", "torch==2.8"]
PURE = "py3-none-any"
BACKEND = "cu128"
SOURCE_RELEASE = "9.0"
CUTOFF = "2024-03-15T00:00:00Z"


def fill_indexes(chance: random.Random, main: Index, other: Index, backend: Index) -> None:
    """`kernels` is built on `acme`. `server`, `torch` and the meta package `bundle` drag them along."""

    def add(index: Index, name: str, rank: int, version: str, files: dict[str, bytes], requires: list[str]) -> None:
        tag = NATIVE if files else PURE
        index.add(name, version, files, requires, tag, uploaded=f"2024-0{rank + 2}-01T00:00:00Z")

    needs = {version: chance.choice(["", "acme", "acme", chance.choice(RANGES)]).split() for version in KERNELS}
    backend.json = True
    for index, share, label in ((main, 0.95, ""), (other, 0.4, chance.choice(["", "+cu128"]))):
        index.json = True
        for rank, (version, abi) in enumerate(ACME.items()):
            if chance.random() < share:
                add(index, "acme", rank, version + label, acme.provider(abi, version), [])
        for rank, (version, abi) in enumerate(KERNELS.items()):
            if chance.random() < share:
                add(index, "kernels", rank, version + label, acme.extension("kernels", abi, version), needs[version])
    for rank, version in enumerate("12"):
        add(main, "server", rank, version, {}, [chance.choice([*RANGES, "torch"]), "kernels; extra == 'gpu'"])
        add(main, "bundle", rank, version, {}, [chance.choice(["kernels>=0.3", "kernels==0.3", "kernels==0.4"])])
    for rank, version in enumerate(["2.8", "2.9"]):
        add(main, "torch", rank, version, {}, [chance.choice(RANGES)])
        if rank == 0 or chance.random() < 0.5:
            add(backend, "torch", rank, f"{version}+{BACKEND}", {}, [chance.choice(RANGES)])
    # Only torch and its relatives come from the backend's index.
    add(backend, "acme", 0, "8.0", acme.provider("new", "8.0"), [])


def add_source_archive(index: Index) -> None:
    """A release that is newer than every wheel."""
    path = source_archive(index.folder, "acme", SOURCE_RELEASE, acme.provider("new", SOURCE_RELEASE))
    index.list(path, uploaded="2024-09-01T00:00:00Z")


class GeneratedProject:
    """`files` are those of the repository at `folder`, and `prefixes` the virtual environments that it makes."""

    def __init__(self, chance: random.Random, folder: Path, image: str, main: Index, other: Index) -> None:
        self.chance = chance
        self.folder = folder
        self.other = other
        self.files: dict[str, str] = {}
        self.prefixes = [folder.with_name("venv")]
        self.has_archive = chance.random() < 0.15
        if self.has_archive:
            add_source_archive(main)
        venv = self.prefixes[0]
        self.lines = [f"FROM {image}", f"WORKDIR {folder}", "COPY . .", f"RUN python3 -m venv {venv}"]
        self.lines.append(f"ENV VIRTUAL_ENV={venv} UV_PROJECT_ENVIRONMENT={venv} PATH={venv}/bin:$PATH")

    def generate(self) -> None:
        if not self.has_archive and self.chance.random() < 0.25:
            self.sync()
        for _ in range(self.chance.randint(1, 3)):
            if self.chance.random() < 0.25:
                self.setting()
            steps: list[Callable[[], None]] = [self.pip, self.uv, self.uninstall, self.elsewhere]
            self.chance.choices(steps, [5, 5, 1, 1])[0]()
        self.files["Dockerfile"] = "".join(line + "\n" for line in self.lines)

    def file(self, *lines: str) -> str:
        name = f"list-{len(self.files)}.txt"
        self.files[name] = "".join(line + "\n" for line in lines)
        return name

    def requirements(self) -> str:
        wanted = self.chance.sample(WANTED, self.chance.choice([1, 1, 2]))
        if self.chance.random() < 0.1:
            name = f"local{len(self.files)}"
            project = source_project(name, "1", [self.chance.choice(RANGES)])
            self.files |= {f"{name}/{path}": text for path, text in project.items()}
            wanted.append(f"./{name}")
        return "-r " + self.file(*wanted) if self.chance.random() < 0.3 else " ".join(f"'{each}'" for each in wanted)

    def options(self, *own: str) -> str:
        links = self.other.server.url + "/links/all/"
        common = ["-U", "-U", "--no-deps", f"--extra-index-url {self.other.url}", f"--find-links {links}"]
        chosen = self.chance.sample([*common, "-c LIST", *own], self.chance.choice([0, 0, 1, 1, 2]))
        text = " ".join(dict.fromkeys(chosen))
        return text.replace("LIST", self.file(self.chance.choice(RANGES[1:]))) if "LIST" in text else text

    def pip(self) -> None:
        options = self.options("--force-reinstall", "--pre", "-U --upgrade-strategy eager")
        binary = self.chance.choice(["", "--prefer-binary", "--only-binary=acme" if self.has_archive else ""])
        self.lines.append(f"RUN pip install {binary} {options} {self.requirements()}")

    def uv(self, command: str = "uv pip install") -> None:
        strategy = f"--index {self.other.url} --index-strategy unsafe-best-match"
        own = ["--reinstall", "--override LIST", f"--exclude-newer {CUTOFF}", "--prerelease allow", "-P acme", strategy]
        options = self.options(*own, f"--index other={self.other.url}")
        binary = self.chance.choice(["", "--only-binary acme"]) if self.has_archive else ""
        backend = f"--torch-backend {BACKEND} {self.chance.choice(['torch', 'server'])}"
        backend = backend if self.chance.random() < 0.15 else ""
        self.lines.append(f"RUN {command} {binary} {options} {backend} {self.requirements()}")

    def uninstall(self) -> None:
        tool = self.chance.choice(["pip uninstall -y", "uv pip uninstall"])
        self.lines.append(f"RUN {tool} {self.chance.choice(['acme', 'kernels'])}")

    def elsewhere(self) -> None:
        self.prefixes.append(self.folder.with_name(f"venv{len(self.prefixes)}"))
        self.uv(
            f"uv venv --python {PYTHON} {self.prefixes[-1]} && uv pip install --python {self.prefixes[-1]}/bin/python"
        )

    def setting(self) -> None:
        limit = f"{self.folder}/{self.file(self.chance.choice(RANGES[1:]))}"
        url = self.other.url
        variables = [f"{name}={limit}" for name in ("PIP_CONSTRAINT", "UV_CONSTRAINT", "UV_OVERRIDE")]
        variables += [f"PIP_EXTRA_INDEX_URL={url}", f"UV_INDEX={url}", f"UV_EXCLUDE_NEWER={CUTOFF}", "PIP_PRE=1"]
        lines = [f"ENV {each}" for each in [*variables, f"UV_TORCH_BACKEND={BACKEND}"]]
        lines += [f"RUN pip config set global.extra-index-url {url}", "uv.toml", "flat"]
        line = self.chance.choice(lines)
        if line.startswith(("ENV", "RUN")):
            self.lines.append(line)
        elif "pyproject.toml" not in self.files:
            flat = f'url = "{self.other.server.url}/links/all/"\nformat = "flat"'
            self.files["uv.toml"] = "[[index]]\n" + (flat if line == "flat" else f'url = "{url}"') + "\n"

    def sync(self) -> None:
        """The lock is left to the real uv."""
        pick = self.chance.choice
        override = pick(["", "", f'override-dependencies = ["{pick(RANGES)}"]'])
        self.files["pyproject.toml"] = f"""
[project]
name = "app"
version = "1"
requires-python = ">=3.9"
dependencies = ["{pick(["acme", "acme>=1.1"])}"]
[project.optional-dependencies]
old = ["acme<2", "{pick(["kernels", "kernels==0.3"])}"]
new = ["acme>=2", "{pick(["kernels", "kernels==0.3", "bundle"])}"]
[dependency-groups]
dev = ["{pick(["bundle", "server"])}"]
gpu = ["kernels"]
[tool.uv]
package = false
conflicts = [[{{ extra = "old" }}, {{ extra = "new" }}]]
{pick(["", 'default-groups = ["gpu"]', "default-groups = []"])}
{override}
"""
        if self.chance.random() < 0.3:
            self.uv()
        extra = pick(["", "--extra old", "--extra new"])
        groups = pick(["", "--no-dev", "--group gpu", "--no-default-groups", "--inexact"])
        self.lines.append(f"RUN uv sync --frozen {extra} {groups}")
