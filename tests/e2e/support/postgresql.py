"""A real PostgreSQL, one for the whole test session."""

import itertools
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from support.daemons import server_folder

SCRIPT = Path(__file__).parents[2] / "service/postgresql.sh"


class Postgresql:
    def __init__(self, folder: Path):
        self.folder = folder
        self._numbers = itertools.count(1)

    def start(self) -> None:
        subprocess.run([SCRIPT, "start", self.folder], check=True)

    def stop(self) -> None:
        """Abruptly, as in a crash."""
        subprocess.run([SCRIPT, "stop", self.folder], check=True)

    def create_database(self) -> str:
        """Returns its URL."""
        name = f"test{next(self._numbers)}"
        subprocess.run(["createdb", "--host", self.folder, "--username", "abibot", name], check=True)
        return f"postgresql://abibot@/{name}?host={self.folder}"


@pytest.fixture(scope="session")
def postgresql() -> Iterator[Postgresql]:
    with server_folder() as folder:
        server = Postgresql(folder)
        server.start()
        yield server
        server.stop()
