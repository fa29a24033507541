"""Runs other programs as servers on loopback."""

import os
import pwd
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from support.waiting import wait_for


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
