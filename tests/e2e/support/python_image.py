"""The files of an image that holds the Python which runs the tests."""

import importlib.util
import re
import shutil
import sys
import sysconfig
from pathlib import Path

from support.files import Files, write_files
from support.tools import output_of, require_tool, run

SITE = "usr/lib/python3/dist-packages"


def installed(files: Files) -> Files:
    return {f"{SITE}/{name}": content for name, content in files.items()}


def copy_python(root: Path) -> None:
    """Makes the folder a small system with a shell, nm, the C++ runtime, Python and pip."""
    python = Path(sys.executable).resolve()
    library = Path(sysconfig.get_path("stdlib"))
    unused = shutil.ignore_patterns("test", "config-*", "lib2to3", "unittest", "pydoc_data", "_test*", "_sqlite*")
    shutil.copytree(library, root / library.relative_to("/"), ignore=unused, ignore_dangling_symlinks=True)
    pip = importlib.util.find_spec("pip")
    assert pip is not None and pip.origin is not None
    for folder in Path(pip.origin).parents[1].glob("pip*"):
        shutil.copytree(folder, root / SITE / folder.name, ignore=shutil.ignore_patterns("*.exe"))

    write_files(root, {"usr/bin/python3": Path(python.name), "bin": Path("usr/bin"), "lib": Path("usr/lib")})
    programs = [python, *(Path("/usr/bin", name) for name in ("sh", "nm", "grep"))]
    programs.append(Path("/usr/lib/x86_64-linux-gnu/libstdc++.so.6"))
    listing = run("ldd", *programs, *root.rglob("_ctypes.*.so")).stdout
    for path in {*map(str, programs), *re.findall(r"(/\S+) \(0x", listing)}:
        (root / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, root / path[1:])
    write_files(root, {"etc/ld.so.conf": "", "dev/null": "", "tmp/.keep": ""})
    output_of(require_tool("ldconfig"), "-r", root)
