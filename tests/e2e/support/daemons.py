"""What the tests need to run servers on loopback."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import pytest

T = TypeVar("T")

# Long enough for a machine that is very busy. A test that passes never waits it out.
PATIENCE = 180


def need_tool(name: str) -> str:
    """The program's path. Without it the test is skipped, or fails under CI=true."""
    path = shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")
    if path is None:
        message = f"{name} is not on PATH; `./dev test` installs it"
        pytest.fail(message) if os.environ.get("CI") == "true" else pytest.skip(message)
    return str(path)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(check: Callable[[], T | None], what: str, seconds: float = PATIENCE) -> T:
    """The first true value that `check` gives."""
    deadline = time.monotonic() + seconds
    pause = 0.02
    while not (value := check()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.4)
    return value


def wait_for_port(process: subprocess.Popen, port: int, log: Path) -> None:
    def listening() -> bool:
        assert process.poll() is None, f"the server ended with status {process.returncode}:\n{log.read_text()}"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    wait_for(listening, f"port {port}")


def server_user() -> pwd.struct_passwd:
    """Who runs the servers that refuse to run as root."""
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())


def as_server_user() -> dict[str, Any]:
    """Arguments for subprocess."""
    user = server_user()
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []} if os.geteuid() == 0 else {}


@contextmanager
def server_folder() -> Iterator[Path]:
    """A folder that the server user owns and can reach, as it cannot pytest's."""
    with tempfile.TemporaryDirectory(prefix="abibot-test-") as folder:
        os.chown(folder, server_user().pw_uid, -1)
        yield Path(folder)


@contextmanager
def daemon(command: list[Any], port: int, log: Path, **options: Any) -> Iterator[subprocess.Popen]:
    """Runs a server from when it listens until the block ends."""
    with log.open("ab") as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options)
    try:
        wait_for_port(process, port, log)
        yield process
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
