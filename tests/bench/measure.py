"""Times commands, and holds a row of the benchmark's table."""

import json
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.program import PROGRAM


@dataclass
class Run:
    seconds: float
    # Of the largest process.
    peak_mb: float
    status: int
    out: str
    # How often the command was run.
    count: int = 1

    @property
    def json(self) -> Any:
        return json.loads(self.out)


@dataclass
class Row:
    work: str
    ours: Run
    peer_name: str
    peer: Run

    def cells(self) -> list[str]:
        ours, peer = (f"{run.seconds:.3f} s, {run.peak_mb:.0f} MB" for run in (self.ours, self.peer))
        return [self.work, ours, self.peer_name, peer, f"{self.ours.seconds / self.peer.seconds:.3g}"]


HEAD = ["Work", "abibot", "Peer", "Its cost", "Time ratio"]


def expect(right: object, what: str) -> None:
    if not right:
        raise SystemExit(f"wrong answer: expected {what}")


def measure(command: Sequence[object] | str, empty: Path | None = None, start: Path | None = None) -> Run:
    """The median of as many runs as fit in 3 s, and at least three unless one takes 20 s.

    A string is a line of bash. The folder `empty` is removed before each run, or made a copy of `start`.
    """
    words = ["bash", "-c", command] if isinstance(command, str) else [str(word) for word in command]

    def once(prefix: list[str]) -> tuple[float, subprocess.CompletedProcess[str]]:
        if empty is not None:
            shutil.rmtree(empty, ignore_errors=True)
            if start is not None:
                shutil.copytree(start, empty)
        began = time.perf_counter()
        done = subprocess.run(prefix + words, capture_output=True, text=True, errors="replace")
        return time.perf_counter() - began, done

    # The first run fills the page cache. GNU time gives its memory, which a child of Python would inherit.
    with tempfile.NamedTemporaryFile("r") as usage:
        first, done = once(["/usr/bin/time", "--format=%M", f"--output={usage.name}"])
        peak = int(usage.read().split()[-1]) / 1024
    times = [first] if first > 20 else []
    while first <= 20 and (len(times) < 3 or sum(times) < 3):
        seconds, done = once([])
        times.append(seconds)
    out = done.stdout or done.stderr
    return Run(statistics.median(times), peak, done.returncode, out, len(times) + (first <= 20))


def abibot(
    folder: Path,
    *arguments: object,
    settings: Any = None,
    warm: bool = False,
    offline: bool = True,
    cache_from: Path | None = None,
) -> Run:
    """Measures a command with an empty cache, a copy of another, or if `warm` the one that its first run fills."""
    config, cache = folder / "operator.yaml", folder / "cache"
    config.write_text(json.dumps(settings or {}, default=str))
    options = ["--format=json", "--config", config, "--cache-dir", cache] + ["--offline"] * offline
    return measure([PROGRAM, *arguments, *options], empty=None if warm else cache, start=cache_from)
