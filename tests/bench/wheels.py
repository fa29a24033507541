"""An extension against the torch that it does not fit."""

import os
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from measure import Row, Run, abibot, expect, measure


def missing_symbols(run: Run, extension: Path) -> set[str]:
    findings = [f for f in run.json["findings"] if Path(f.get("object", "")).name == extension.name]
    return {f["symbol"] for f in findings if f["rule"] == "missing-symbol"}


def loader_run(extension: Path, torch: Path) -> tuple[Run, set[str]]:
    run = measure(["env", f"LD_LIBRARY_PATH={torch}", "ldd", "-r", extension])
    symbols = re.findall(rf"undefined symbol: (_Z\w+)\s+\({re.escape(str(extension))}\)", run.out)
    expect(symbols, "an extension that misses a symbol")
    return run, set(symbols)


def folder_rows(extension: Path, torch: Path, folder: Path) -> Iterator[Row]:
    ldd, symbols = loader_run(extension, torch)
    ours = abibot(folder, "wheel", extension, "--with", torch)
    expect(missing_symbols(ours, extension) == symbols, f"the loader's missing symbols, {symbols}")
    yield Row("Extension on unpacked torch", ours, "ldd -r", ldd)

    # abicompat compares two versions of a library, or the application's types with one.
    compat = measure(["abicompat", "--weak-mode", extension, torch / "libtorch_cpu.so"])
    expect(compat.status & 3 == 0, f"abicompat to run: {compat.out}")
    yield Row("Extension on unpacked torch", ours, "abicompat", compat)


def wheel_rows(extension: Path, torch: Path, wheel: Path, folder: Path) -> Iterator[Row]:
    ldd, symbols = loader_run(extension, torch)
    ours = abibot(folder, "wheel", extension, "--with", wheel)
    expect(missing_symbols(ours, extension) == symbols, f"the loader's missing symbols, {symbols}")

    needed = re.findall(r"(\S+) => ", ldd.out)
    with zipfile.ZipFile(wheel) as archive:
        members = " ".join(name for name in archive.namelist() if os.path.basename(name) in needed)
    out = folder / "unzipped"
    peer = measure(f"unzip -qj {wheel} {members} -d {out} && nm -D --defined-only {out}/* {extension}", empty=out)
    expect(peer.status == 0 and not symbols & set(peer.out.split()), "nm to lack the missing symbols")
    yield Row("Extension on torch's wheel", ours, "unzip, nm -D", peer)
