import socket
from pathlib import Path

import pytest
from support.program import Program
from support.repository import Repository
from support.server import Server

# Each module in support/ may define fixtures.
pytest_plugins = [
    f"support.{path.stem}"
    for path in sorted(Path(__file__).with_name("support").glob("*.py"))
    if "pytest.fixture" in path.read_text()
]


@pytest.fixture
def abibot(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    return Program(home)


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "repository")


@pytest.fixture
def http_server():
    """Starts a loopback server for a handler, and stops it after the test."""
    servers = []

    def start(handler):
        servers.append(Server(handler))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def refusing_url():
    """A loopback address that refuses connections. Its port is held, so that no other test's server gets it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
