"""The bundled example as git repositories. `./dev demo` runs this file to review its pull request."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import pytest

from support.files import files_in
from support.program import PROGRAM, ROOT
from support.repository import Repository

FILES = ROOT / "tests/example"
CONTEXT = "container/context.yaml"


def project_files(chat_sdk: str = "1.4.0", crate: str = "1.4.0") -> dict[str, str]:
    """The project with these pins. The defaults give the base commit."""
    files = files_in(FILES / "project")
    files[CONTEXT] = files[CONTEXT].replace("1.4.0 # chat", f"{chat_sdk} # chat")
    files["Cargo.toml"] = files["Cargo.toml"].replace("=1.4.0", f"={crate}")
    return files


# The crate does not compile for batch; chat is fixed.
BREAKING = project_files(chat_sdk="v2.0.0", crate="2.0.0")
# chat is fixed, and nothing breaks.
MENDING = project_files(chat_sdk="v2.0.0")
MENDED = (
    "No break found between the pins, but ferry 1.4.0 → v2.0.0 changes the ABI: rebuild what uses it. chat is fixed."
)


class Example:
    """The SDK with its tags, and the project at `base` on its main branch."""

    def __init__(self, folder: Path) -> None:
        self.sdk = Repository(folder / "ferry")
        for tag in ("1.4.0", "v2.0.0"):
            self.sdk.commit(files_in(FILES / "sdk" / tag), tag=tag)
        self.project = Repository(folder / "harbour")
        self.base = self.project.commit(project_files())
        self.wheels = folder / "wheels"
        self.wheels.mkdir()
        self.crates = folder / "crates"
        self.crates.mkdir()

    def settings(self, stated_images: bool = False) -> dict[str, Any]:
        """An operator's configuration under which no source is remote.

        The images are unchecked, unless it is stated what they ship.
        """
        settings: dict[str, Any] = {
            "libraries": {"ferry": {"git": str(self.sdk.path)}},
            "sources": {"python": [str(self.wheels)], "cargo": str(self.crates)},
        }
        if stated_images:
            settings["images"] = {
                f"registry.example/{image}-cu{cuda}": {"ships": {f"ferry-cu{cuda[:2]}": version}}
                for image, version in (("batch:3.1", "1.4.0"), ("chat:0.5", "2.0.0"))
                for cuda in ("129", "130")
            }
        return settings


@pytest.fixture
def example(tmp_path: Path) -> Example:
    return Example(tmp_path / "example")


def demo(options: list[str]) -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        made = Example(folder)
        head = made.project.commit(BREAKING)
        config = folder / "operator.yaml"
        config.write_text(json.dumps({"libraries": made.settings()["libraries"]}))
        print(made.project.git("diff", "--unified=0", made.base, head), end="\n\n", file=sys.stderr)
        review = ["review", "--repo", str(made.project.path), "--base", made.base, "--head", head]
        local = ["--offline", "--config", str(config), "--cache-dir", str(folder / "cache")]
        status = subprocess.run([str(PROGRAM), *review, *local, *options]).returncode
    # The review is meant to find an error.
    return 0 if status == 1 else status or 1


if __name__ == "__main__":
    sys.exit(demo(sys.argv[1:]))
