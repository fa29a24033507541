"""Finds and runs the outside tools that tests need."""

import os
import shutil
import subprocess
from typing import Any, NoReturn

import pytest


def cannot_run(message: str) -> NoReturn:
    """Skips the test, or under CI fails it."""
    if os.environ.get("CI") == "true":
        pytest.fail(message)
    pytest.skip(message)


def require_tool(name: str) -> str:
    """The tool's path, without which the test cannot run."""
    path = shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")
    if path is None:
        cannot_run(f"{name} is not installed; ./dev installs it, some tools only where micromamba is present")
    return path


def run(*command: Any, **options: Any) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, **options)


def output_of(*command: Any, **options: Any) -> str:
    """Of a command that has to succeed."""
    done = run(*command, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def require_bubblewrap() -> str:
    """The path of bwrap, on a machine that lets it make namespaces."""
    path = require_tool("bwrap")
    if (done := run(path, "--ro-bind", "/", "/", "--proc", "/proc", "true")).returncode != 0:
        cannot_run(done.stderr)
    return path
