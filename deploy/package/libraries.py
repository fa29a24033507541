"""Gives the programs their own copy of every library but glibc's, and holds them all to the oldest glibc we support."""

import os
import re
import shutil
import struct
from pathlib import Path

from dpkg import output_of, owners_of
from elftools.elf.elffile import ELFFile

OLDEST_GLIBC = (2, 34)


def loaded_by(programs: list[Path]) -> dict[str, Path]:
    """The libraries' files, by soname."""
    listing = output_of("env", "--unset=LD_LIBRARY_PATH", "--unset=LD_PRELOAD", "ldd", *programs)
    return {soname: Path(file) for soname, file in re.findall(r"^\t(\S+) => (/\S+)", listing, re.MULTILINE)}


def is_too_new(version: str) -> bool:
    """A version of glibc without a number, such as GLIBC_ABI_DT_RELR, came later than ours or is private."""
    if not version.startswith("GLIBC_"):
        return False
    numbers = tuple(int(number) for number in re.findall(r"\d+", version))
    return not numbers or numbers > OLDEST_GLIBC


def defined_names(library: Path) -> set[str]:
    return set(output_of("nm", "--dynamic", "--defined-only", "--just-symbols", library).split())


def drop_new_glibc_versions(path: Path, supplied: set[str]) -> None:
    """Makes the file's references to a newer glibc unversioned, so that the `supplied` functions can serve them.

    The loader refuses a file that lists a version which glibc lacks, even if no symbol has it, and patchelf cannot
    take one off that list. So such an entry is overwritten with the name of a neighbour that every glibc has.
    """
    with path.open("r+b") as file:
        elf = ELFFile(file)
        needs, versions = (elf.get_section_by_name(name) for name in (".gnu.version_r", ".gnu.version"))
        edits: dict[int, bytes] = {}
        dropped: dict[int, str] = {}
        need_offset = needs["sh_offset"] if needs else 0
        for need, listed in needs.iter_versions() if needs else ():
            entries = list(listed)
            offset = need_offset + need["vn_aux"]
            for entry in entries:
                if is_too_new(entry.name):
                    old = next(other for other in entries if not is_too_new(other.name))
                    edits[offset] = struct.pack("<IHHI", old["vna_hash"], 0, entry["vna_other"], old["vna_name"])
                    dropped[entry["vna_other"]] = entry.name
                offset += entry["vna_next"]
            need_offset += need["vn_next"]
        for number, (index,) in enumerate(struct.iter_unpack("<H", versions.data()) if dropped else ()):
            if index in dropped:
                name = elf.get_section_by_name(".dynsym").get_symbol(number).name
                if name not in supplied:
                    raise SystemExit(f"{path.name} needs {name}@{dropped[index]}; add it to newer_glibc.cpp")
                edits[versions["sh_offset"] + 2 * number] = struct.pack("<H", 1)
        if unmet := [version for version in dropped.values() if not version[-1].isdigit()]:
            raise SystemExit(f"{path.name} needs {unmet[0]} of the loader")
        for offset, data in edits.items():
            file.seek(offset)
            file.write(data)


def bundle_libraries(programs: list[Path], stand_in: Path, folder: Path) -> set[str]:
    """Fills the folder and points the programs at it. Returns the packages that the libraries came from."""
    loaded = loaded_by(programs)
    owners = {file: package for file, package in owners_of(loaded.values()).items() if package != "libc6"}
    folder.mkdir()
    for soname, file in loaded.items():
        if file in owners:
            shutil.copyfile(file, folder / soname)
    supplied = defined_names(stand_in)
    for path in [*programs, *folder.iterdir()]:
        drop_new_glibc_versions(path, supplied)
    shutil.copyfile(stand_in, folder / stand_in.name)
    for program in programs:
        # Unlike RUNPATH, RPATH serves the libraries' own needs too, and wins over a user's LD_LIBRARY_PATH.
        search_path = f"$ORIGIN/{os.path.relpath(folder, program.parent)}"
        output_of("patchelf", "--force-rpath", "--set-rpath", search_path, program)
        output_of("patchelf", "--add-needed", stand_in.name, program)
    return set(owners.values())
