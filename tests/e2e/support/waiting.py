"""Waits for a condition."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Long enough for a machine that is very busy. A test that passes never waits it out.
TIMEOUT = 180


def wait_for(probe: Callable[[], T | None], what: str, seconds: float = TIMEOUT) -> T:
    """The first true value that `probe` gives."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return value
