"""Builds small shared libraries, and asks the real dynamic loader about them."""

import re
import struct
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


def laid_out_library(
    needed: Iterable[str] = (), imports: Iterable[str] = (), exports: Iterable[str] = (), padding: int = 0
) -> bytes:
    """Only a library's dynamic tables, for sizes at which a linker is slow. `padding` lengthens its string table."""
    strings = bytearray(1)

    def string(text: str) -> int:
        strings.extend(text.encode() + b"\0")
        return len(strings) - len(text.encode()) - 1

    entries = [(1, string(name)) for name in needed]
    symbols = [bytes(24)] + [struct.pack("<IBBHQQ", string(name), 0x12, 0, 0, 0, 0) for name in imports]
    relocations = b"".join(struct.pack("<QQq", 0, index << 32 | 6, 0) for index in range(1, len(symbols)))
    symbols += [struct.pack("<IBBHQQ", string(name), 0x12, 0, 1, 64, 1) for name in exports]
    strings.extend(bytes(padding))
    hashes = struct.pack("<III", 1, len(symbols), 0) + bytes(8 * (len(symbols) // 2) + 4)
    start = 64 + 2 * 56
    at_hashes = start + 16 * (len(entries) + 10)
    at_symbols = at_hashes + len(hashes)
    at_relocations = at_symbols + 24 * len(symbols)
    at_strings = at_relocations + len(relocations)
    entries += [(7, at_relocations), (8, len(relocations)), (9, 24)]
    entries += [(4, at_hashes), (6, at_symbols), (11, 24), (5, at_strings), (10, len(strings)), (0x1E, 0), (0, 0)]
    size = at_strings + len(strings)
    header = struct.pack("<4sBBB9xHHIQQQIHHHHHH", b"\x7fELF", 2, 1, 1, 3, 62, 1, 0, 64, 0, 0, 64, 56, 2, 0, 0, 0)
    header += struct.pack("<IIQQQQQQ", 1, 4, 0, 0, 0, size, size, 4096)
    header += struct.pack("<IIQQQQQQ", 2, 4, start, start, start, at_hashes - start, at_hashes - start, 8)
    return b"".join(
        [header, *(struct.pack("<QQ", *entry) for entry in entries), hashes, *symbols, relocations, strings]
    )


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
