"""Collects the copyright notices and licences of all that the archive and the wheel bundle."""

import re
import shutil
from pathlib import Path

from dpkg import output_of, owners_of

INTRODUCTION = """\
abibot bundles libraries, headers and compiled code from the Debian packages below. The file of each package's name has
its copyright notices, and common-licenses/ the texts that those refer to. Debian publishes each source package.

The libraries' code is unchanged. Where one names a symbol version of a glibc after 2.34, that version was removed.

"""


def compiled_in(build: Path) -> set[str]:
    """The packages whose headers went into the programs, which covers header-only and static libraries."""
    headers: set[str] = set()
    for record in output_of("ninja", "-C", build, "-t", "deps").split("\n\n"):
        if not record.startswith("tests/"):
            headers.update(re.findall(r"^ +(/\S+)$", record, re.MULTILINE))
    files = {Path(header).resolve() for header in headers}
    return set(owners_of(file for file in files if str(file).startswith(("/usr/include/", "/usr/lib/"))).values())


def write_notices(packages: set[str], folder: Path) -> None:
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    for package in packages:
        shutil.copyfile(f"/usr/share/doc/{package}/copyright", folder / package)
    form = "--showformat=${Package;-34} from ${source:Package} ${source:Version}\n"
    (folder / "README").write_text(INTRODUCTION + output_of("dpkg-query", "--show", form, *sorted(packages)))
