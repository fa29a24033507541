"""Measures how fast `abibot serve` stores and acknowledges deliveries while reviews keep every core busy.

Alone: PYTHONPATH=tests/e2e /usr/bin/python3 tests/bench/receiver.py [POSTGRESQL_URL]
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from support.example import BREAKING, Example
from support.program import PROGRAM
from support.serve import Service, delivery_headers, peak_memory, push_payload

# Deliveries a second.
STEADY_RATE = 500
STEADY_SECONDS = 10
# As many as the proxy in deploy/nginx keeps open.
CONNECTIONS = 32
# That of the service's own workers.
NICENESS = 10
# Brings a payload to the 21 kB and the number of fields that GitHub sends for a pull request.
FILLER = json.dumps({f"field_{n}_url": f"https://forge.example/repos/owner/demo/{n}" for n in range(340)})


@dataclass
class ReceiverFigures:
    # Deliveries a second when each connection sends as soon as it has its answer.
    most_per_second: float
    # At the steady rate, from when a delivery was due to when its answer came.
    median_ms: float
    p99_ms: float
    peak_mb: float
    # The share of processor time that was not idle, and the reviews that ended meanwhile.
    busy: float
    reviews: int

    def cells(self) -> list[str]:
        ours = f"99% within {self.p99_ms:.0f} ms at {STEADY_RATE}/s; at most {self.most_per_second:.0f}/s"
        work = f"The receiver, processors {self.busy:.0%} busy"
        return [work, f"{ours}, {self.peak_mb:.0f} MB", "", "", ""]


def webhook_request(number: int) -> bytes:
    body = f'{json.dumps(push_payload(number))[:-1]}, "sender": {FILLER}}}'.encode()
    headers = delivery_headers("pull_request", body) | {"Host": "abibot", "Content-Length": str(len(body))}
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"POST /webhook HTTP/1.1\r\n{head}\r\n".encode() + body


async def send_all(port: int, requests: list[bytes], rate: float) -> list[float]:
    """The latencies in seconds, sorted. A delivery that has to wait for a connection has that wait counted."""
    connections = [await asyncio.open_connection("127.0.0.1", port) for _ in range(CONNECTIONS)]
    start, queue, latencies = time.perf_counter(), enumerate(requests), []

    async def send(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        for index, request in queue:
            due = start + index / rate
            await asyncio.sleep(due - time.perf_counter())
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            answer = await reader.readline()
            assert head.startswith(b"HTTP/1.1 202"), head + answer
            latencies.append(time.perf_counter() - due)
        writer.close()

    await asyncio.gather(*(send(*connection) for connection in connections))
    return sorted(latencies)


@contextmanager
def reviews_running(folder: Path) -> Iterator[list[int]]:
    """Reviews the example over and over with an empty cache. Gives a list that gets the status of each review."""
    example = Example(folder / "example")
    head = example.project.commit(BREAKING)
    (folder / "operator.yaml").write_text(json.dumps(example.settings()))
    command = ["nice", f"-n{NICENESS}", str(PROGRAM), "review", "--offline", "--repo", str(example.project.path)]
    command += ["--base", example.base, "--head", head, "--config", str(folder / "operator.yaml"), "--cache-dir"]
    statuses: list[int] = []
    ended = threading.Event()

    def review(cache: Path) -> None:
        while not ended.is_set():
            statuses.append(subprocess.run([*command, str(cache)], stdout=subprocess.DEVNULL).returncode)
            shutil.rmtree(cache)

    count = 2 * len(os.sched_getaffinity(0))
    with ThreadPoolExecutor(count) as pool:
        loops = [pool.submit(review, folder / f"cache{number}") for number in range(count)]
        try:
            yield statuses
        finally:
            ended.set()
    for loop in loops:
        loop.result()
    assert set(statuses) == {1}, "a review did not find the example's error"


def processor_ticks() -> tuple[int, int]:
    """Idle, and in all."""
    ticks = [int(word) for word in Path("/proc/stat").read_text().split()[1:9]]
    return ticks[3] + ticks[4], sum(ticks)


def measure_receiver(folder: Path, database: str = "") -> ReceiverFigures:
    """`folder` should be on a real disk. Fails unless every acknowledged job is still there after a kill."""
    count = STEADY_RATE * STEADY_SECONDS
    requests = [webhook_request(number + 1) for number in range(2 * count)]
    service = Service(folder / "service", ["--offline", "--workers", 0], {"ABIBOT_DATABASE_URL": database})
    try:
        with reviews_running(folder) as reviews:
            before = processor_ticks()
            steady = asyncio.run(send_all(service.port, requests[:count], STEADY_RATE))
            flood = asyncio.run(send_all(service.port, requests[count:], float("inf")))
            idle, total = (now - then for now, then in zip(processor_ticks(), before, strict=True))
        peak = peak_memory(service)
        service.kill()
        service.start()
        assert len(requests) <= service.metrics()["abibot_jobs_waiting"] <= len(requests) + 1, "jobs were lost"
    finally:
        service.kill()
    return ReceiverFigures(
        most_per_second=count / flood[-1],
        median_ms=1000 * steady[count // 2],
        p99_ms=1000 * steady[count * 99 // 100],
        peak_mb=peak / 2**20,
        busy=1 - idle / total,
        reviews=len(reviews),
    )


def receiver_rows(folder: Path) -> Iterator[ReceiverFigures]:
    yield measure_receiver(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(measure_receiver(Path(scratch), database="".join(sys.argv[1:])))
