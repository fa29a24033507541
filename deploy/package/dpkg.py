"""What Debian's package database says of the files that get bundled."""

import subprocess
from collections.abc import Iterable
from pathlib import Path


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def files_of(packages: Iterable[str]) -> list[Path]:
    listed = map(Path, output_of("dpkg-query", "--listfiles", *packages).splitlines())
    return [path for path in listed if path.is_absolute() and path.is_file()]


def owners_of(files: Iterable[Path]) -> dict[Path, str]:
    """Each file's package. A file of none stops the packaging, since its notice would be missing."""
    # The database has some libraries under /lib, which is a link to /usr/lib.
    names = {file: (str(file.resolve()), str(file.resolve()).removeprefix("/usr")) for file in files}
    search = ["dpkg-query", "--search", *(name for both in names.values() for name in both)]
    lines = subprocess.run(search, capture_output=True, text=True).stdout.splitlines()
    found = {name: package for package, _, name in (line.partition(": ") for line in lines)}
    owners = {file: found.get(merged, found.get(split, "")) for file, (merged, split) in names.items()}
    if strays := [str(file) for file, package in owners.items() if not package]:
        raise SystemExit(f"no Debian package holds {', '.join(strays)}")
    return {file: package.partition(":")[0] for file, package in owners.items()}
