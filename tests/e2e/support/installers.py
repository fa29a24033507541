"""Runs the lines of a generated Dockerfile with the real pip and uv, in folders that have the paths which it names."""

import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.files import write_files
from support.program import clean_environment
from support.python_image import copy_python
from support.registry import Registry
from support.tools import cannot_run, require_tool, run

PYTHON = str(Path(sys.executable).resolve())


def seeds(usual: int) -> range:
    """ABIBOT_SEEDS=500 or ABIBOT_SEEDS=100-200 asks for others."""
    first, _, last = os.environ.get("ABIBOT_SEEDS", str(usual)).rpartition("-")
    return range(int(first or 0), int(last))


@dataclass
class Installers:
    """`plain` is an image with the tests' Python. `constrained` also sets PIP_CONSTRAINT to `acme<2`, as NGC's do."""

    folder: Path
    host: str

    @property
    def constraint(self) -> Path:
        return self.folder / "constraint.txt"

    def image(self, name: str) -> str:
        return f"{self.host}/python:{name}"

    def build(self, dockerfile: str, default_index: str, scratch: Path, **variables: str) -> str:
        """What the failing line printed, or nothing. COPY is not needed, since WORKDIR is the repository itself."""
        settings = {
            "pip/pip.conf": f"[global]\nindex-url = {default_index}\ndisable-pip-version-check = true\ncompile = no\n",
            "uv/uv.toml": f'index-url = "{default_index}"\npython-downloads = "never"\n',
        }
        shutil.rmtree(scratch, ignore_errors=True)
        write_files(scratch, settings)
        script = ["set -e"]
        # The pip on the PATH acts as the active environment's own, which saves installing one each time.
        for line in dockerfile.replace("-m venv", "-m venv --without-pip").splitlines():
            verb, _, rest = line.partition(" ")
            forms = {"RUN": f"({rest}) || exit", "ENV": f"export {rest}", "ARG": rest, "WORKDIR": f"cd {rest}"}
            script.append(forms.get(verb, ""))
        environment = clean_environment(scratch) | {"XDG_CONFIG_DIRS": str(scratch)} | variables
        environment["PATH"] = f"{self.folder}/bin:/usr/bin:/bin"
        if self.image("constrained") in dockerfile:
            environment["PIP_CONSTRAINT"] = str(self.constraint)
        done = run("bash", "-c", "\n".join(script), env=environment)
        return done.stdout + done.stderr if done.returncode != 0 else ""


def installed_in(prefix: Path) -> dict[str, str]:
    found = (path.stem.split("-") for path in prefix.glob("lib/*/site-packages/*.dist-info"))
    return {name.replace("_", "-"): version for name, version in found}


def imports(prefix: Path, module: str) -> bool:
    return run(prefix / "bin/python", "-I", "-c", f"import {module}").returncode == 0


@pytest.fixture(scope="module")
def installers(tmp_path_factory: pytest.TempPathFactory, registry: Registry) -> Iterator[Installers]:
    uv = Path(require_tool("uv")).resolve()
    runners = sorted(uv.parents[1].glob("lib/python3.*/site-packages/pip/__pip-runner__.py"))
    if not runners:
        cannot_run(f"there is no pip beside {uv}; ./dev installs both")
    made = Installers(tmp_path_factory.mktemp("installers"), registry.host)
    pip = f'#!/bin/sh\nexec "$VIRTUAL_ENV/bin/python" {runners[0]} "$@"\n'
    write_files(made.folder, {"bin/uv": uv, "bin/pip": pip, "constraint.txt": "acme<2\n"})
    (made.folder / "bin/pip").chmod(0o755)

    copy_python(made.folder / "root")
    registry.push(registry.build("plain", made.folder / "root"), "python:plain")
    files = {str(made.constraint)[1:]: made.constraint.read_text()}
    registry.push(
        registry.build("constrained", files, "plain", f"PIP_CONSTRAINT={made.constraint}"), "python:constrained"
    )
    yield made
