"""Images that hold this machine's Python, and wheels of the example SDK that really load."""

import importlib.util
import re
import shutil
import subprocess
import sys
import sysconfig
from functools import cache
from pathlib import Path

from support.example import FILES
from support.files import Files, files_in, write_files
from support.registry import shared_library
from support.tools import output_of, require_tool

SITE = "usr/lib/python3/dist-packages"

LIBRARY = """
#include <ferry/ferry.h>
namespace ferry {
template <class T> List<T>::List() : items_(new T[4]()), count_(0) {}
template <class T> List<T>::~List() { delete[] items_; }
template <class T> void List<T>::add(const T& item) { items_[count_++] = item; }
#if OLD
template <class T> T& List<T>::operator[](unsigned int index) { return items_[index]; }
#endif
template class List<Region>;
Agent::Agent(const char*, const Options&) {}
Agent::~Agent() {}
int Agent::send(const RegionList&, const char*) { return 0; }
}
"""
EXTENSION = """
#include <ferry/ferry.h>
unsigned long first_length() { return ferry::RegionList()[0].length; }
"""
MODULE = "import ctypes, os\nctypes.CDLL(os.path.join(os.path.dirname(__file__), '_ferry.so'))\n"


def headers_of(version: str) -> Path:
    return FILES / "sdk" / (version if version == "1.4.0" else f"v{version}") / "include"


@cache
def ferry_files(version: str, extension_for: str = "", cuda: str = "13") -> dict[str, bytes | str]:
    """What the wheel installs. Its extension is built against `extension_for` if that is given."""
    library = shared_library("libferry.so", LIBRARY, f"-I{headers_of(version)}", f"-DOLD={int(version == '1.4.0')}")
    options = [f"-I{headers_of(extension_for or version)}", "-Wl,-rpath,$ORIGIN"]
    info = f"ferry_cu{cuda}-{version}.dist-info"
    files: dict[str, bytes | str] = {
        "ferry/__init__.py": MODULE,
        "ferry/libferry.so": library,
        "ferry/_ferry.so": shared_library("_ferry.so", EXTENSION, *options, links=library),
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: ferry-cu{cuda}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nTag: py3-none-linux_x86_64\n",
    }
    files |= {f"ferry/include/{name}": text for name, text in files_in(headers_of(version)).items()}
    return files | {f"{info}/RECORD": "".join(f"{name},,\n" for name in files)}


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
    listing = subprocess.run(["ldd", *programs, *root.rglob("_ctypes.*.so")], capture_output=True, text=True).stdout
    for path in {*map(str, programs), *re.findall(r"(/\S+) \(0x", listing)}:
        (root / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, root / path[1:])
    write_files(root, {"etc/ld.so.conf": "", "dev/null": "", "tmp/.keep": ""})
    output_of(require_tool("ldconfig"), "-r", root)
