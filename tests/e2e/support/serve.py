"""`abibot serve` as a process, and signed deliveries to it."""

import hashlib
import hmac
import http.client
import json
import os
import signal
import sqlite3
import subprocess
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import pytest

from support.daemons import wait_for_port
from support.program import PROGRAM, clean_environment
from support.server import free_port
from support.waiting import TIMEOUT, wait_for

SECRET = "webhook-secret-of-the-tests"


def push_payload(number: int = 1, head: str = "1" * 40, repository: str = "owner/demo") -> dict[str, Any]:
    """The least that a `pull_request` event says of a push."""
    pull = {"number": number, "head": {"sha": head}}
    return {"action": "synchronize", "pull_request": pull, "repository": {"full_name": repository}}


def delivery_headers(event: str, body: bytes, delivery: str | None = None, secret: str = SECRET) -> dict[str, str]:
    return {
        "Content-Type": "application/json",
        "X-GitHub-Event": event,
        "X-GitHub-Delivery": delivery or str(uuid.uuid4()),
        "X-Hub-Signature-256": "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest(),
    }


def request(
    port: int, method: str, path: str, body: Any = None, headers: Mapping[str, str] | None = None
) -> tuple[int, str]:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=TIMEOUT)
    try:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


class Service:
    """Keeps its port, state and log over restarts."""

    def __init__(self, folder: Path, arguments: list[Any], env: Mapping[str, str]):
        folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.webhook_url = f"http://127.0.0.1:{self.port}/webhook"
        self.state = folder / "state"
        self.log_file = folder / "serve.log"
        self.command = [str(PROGRAM), "serve", "--listen", f"127.0.0.1:{self.port}"]
        self.command += ["--state", str(self.state), *map(str, arguments)]
        self.env = {**clean_environment(folder), "ABIBOT_WEBHOOK_SECRET": SECRET, **env}
        self.start()

    def start(self) -> None:
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(self.command, env=self.env, stdin=subprocess.DEVNULL, stderr=log)
        wait_for_port(self.process, self.port, self.log_file)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def stop(self) -> int:
        """Stops it without waiting for its jobs, and returns the exit status."""
        self.process.send_signal(signal.SIGINT)
        self.process.send_signal(signal.SIGTERM)
        try:
            return self.process.wait(TIMEOUT)
        finally:
            self.kill()

    def job_processes(self) -> list[int]:
        children = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        ids = [child for file in children for child in file.read_text().split()]
        # A sanitizer starts its symbolizer as a child too.
        return [int(child) for child in ids if "symbolizer" not in os.path.realpath(f"/proc/{child}/exe")]

    def get(self, path: str) -> tuple[int, str]:
        return request(self.port, "GET", path)

    def deliver(self, event: str, payload: Any, delivery: str | None = None, secret: str = SECRET) -> tuple[int, str]:
        """`payload` is bytes, or a value to send as JSON."""
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        return request(self.port, "POST", "/webhook", body, delivery_headers(event, body, delivery, secret))

    def metrics(self) -> dict[str, float]:
        """By name and labels, as in `abibot_deliveries_total{result="stored"}`."""
        samples = (line.rpartition(" ") for line in self.get("/metrics")[1].splitlines() if line[0] != "#")
        return {name: float(value) for name, _, value in samples}

    def log(self, message: str | None = None, **fields: Any) -> list[dict[str, Any]]:
        """The lines of the log that have this message and these fields."""
        wanted = fields | ({"message": message} if message else {})
        lines = map(json.loads, self.log_file.read_text().split("\n")[:-1])
        return [line for line in lines if wanted.items() <= line.items()]

    def wait_for_log(self, message: str, count: int = 1, **fields: Any) -> dict[str, Any]:
        """The `count`th such line, as in `wait_for_log("job done", kind="review")`."""
        return wait_for(lambda: self.log(message, **fields)[count - 1 :], f"{message} {fields} in the log")[0]

    def make_reports_due(self) -> None:
        """Moves each repository's next stale report into the past."""
        with closing(sqlite3.connect(self.state / "jobs.sqlite", timeout=TIMEOUT)) as store, store:
            store.execute("UPDATE repositories SET due_at = 1")

    def wait_until_idle(self, seconds: float = TIMEOUT) -> None:
        """Until the queue is empty. A delivery that the forge has yet to send is not waited for."""

        def idle() -> bool:
            metrics = self.metrics()
            return metrics.get("abibot_jobs_waiting") == 0 and metrics["abibot_jobs_running"] == 0

        wait_for(idle, "the queue to empty", seconds)


def peak_memory(service: Service) -> int:
    """In bytes."""
    status = Path(f"/proc/{service.process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


@pytest.fixture
def serve(tmp_path: Path) -> Iterator[Callable[..., Service]]:
    """Starts services, as in `serve(*gitea.serve_arguments(), "--config", file, token=gitea.bot.token, env={...})`.

    Those that still run after the test must stop cleanly. A failed test shows their logs.
    """
    services: list[Service] = []

    def start(*arguments: Any, token: str = "", env: Mapping[str, str] | None = None) -> Service:
        assert "--api-url" in arguments or "--offline" in arguments, "a test must not reach github.com"
        folder = tmp_path / f"service{len(services)}"
        services.append(Service(folder, list(arguments), {**({"ABIBOT_TOKEN": token} if token else {}), **(env or {})}))
        return services[-1]

    yield start
    statuses = [service.stop() for service in services if service.process.poll() is None]
    for service in services:
        print(service.log_file.read_text()[-20000:])
    assert not any(statuses)
