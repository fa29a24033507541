"""Builds small shared libraries, and asks the real dynamic loader about them."""

import re
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from support.tools import output_of, run

LOADER = "/lib64/ld-linux-x86-64.so.2"


def shared(path: Path, source: str, *options: object, compiler: str = "gcc", language: str = "c") -> Path:
    """Its soname is its name. Each library among the options is needed, used or not."""
    path.parent.mkdir(parents=True, exist_ok=True)
    command = [compiler, "-w", "-shared", "-fPIC", "-o", str(path), f"-Wl,-soname,{path.name},--no-as-needed"]
    command += ["-x", language, "-", "-x", "none", *map(str, options)]
    output_of(*command, input=source)
    return path


def shared_cxx(path: Path, source: str, *options: object) -> Path:
    return shared(path, source, *options, compiler="g++", language="c++")


@cache
def library_bytes(name: str, source: str, *options: str, links: bytes = b"") -> bytes:
    """A C++ library for a wheel or an image. It needs only what it uses, of the runtime and of the library `links`."""
    with tempfile.TemporaryDirectory() as folder:
        if links:
            Path(folder, "linked.so").write_bytes(links)
            options += (f"{folder}/linked.so",)
        return shared_cxx(Path(folder, name), source, "-Wl,--as-needed", *options).read_bytes()


def loader_faults(path: Path, folders: Iterable[Path]) -> set[tuple[str, str]]:
    """What ld.so misses, as rule and name."""
    environment = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_WARN": "yes", "LD_BIND_NOW": "yes"}
    environment["LD_LIBRARY_PATH"] = ":".join(map(str, folders))
    done = run(LOADER, "--inhibit-cache", path, env=environment)
    patterns = {
        "missing-library": r"(\S+) => not found",
        "missing-version": r": version `(\S+)' not found",
        "missing-symbol": r"undefined symbol: (\w+)",
    }
    output = done.stdout + done.stderr
    faults = {(rule, name) for rule, pattern in patterns.items() for name in re.findall(pattern, output)}
    assert faults or done.returncode == 0, output
    return faults
