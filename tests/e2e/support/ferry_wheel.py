"""Wheels of the example SDK that really load."""

from pathlib import Path

from support.elf import library_bytes
from support.example import FILES
from support.files import files_in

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


def ferry_files(version: str, cuda: str = "13") -> dict[str, bytes | str]:
    """What the wheel installs."""
    include = f"-I{headers_of(version)}"
    library = library_bytes("libferry.so", LIBRARY, include, f"-DOLD={int(version == '1.4.0')}")
    info = f"ferry_cu{cuda}-{version}.dist-info"
    files: dict[str, bytes | str] = {
        "ferry/__init__.py": MODULE,
        "ferry/libferry.so": library,
        "ferry/_ferry.so": library_bytes("_ferry.so", EXTENSION, include, "-Wl,-rpath,$ORIGIN", links=library),
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: ferry-cu{cuda}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nTag: py3-none-linux_x86_64\n",
    }
    files |= {f"ferry/include/{name}": text for name, text in files_in(headers_of(version)).items()}
    return files | {f"{info}/RECORD": "".join(f"{name},,\n" for name in files)}
