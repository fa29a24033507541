"""acme, a small C++ library that ships as a wheel, and extensions that are built for its releases."""

import random
from pathlib import Path

from support.elf import library_bytes
from support.python_index import Index

CATALOGUE_ENTRY = {
    "wheels": ["acme"],
    "module": "acme",
    "companions": ["acme-vision"],
    "preloads": ["libacme*.so"],
    "sonames": ["libacme*.so"],
}
# `new` changes a parameter of `old`, and `wide` a layout.
ABIS = {
    "old": {"line": "int", "padding": ""},
    "new": {"line": "unsigned int", "padding": ""},
    "wide": {"line": "int", "padding": "long padding[4];"},
}
HEADER = """
namespace acme {
void check(int code, const char* file, const char* function, %(line)s line_number, bool verbose);
struct Options { int level; %(padding)s int flags; };
int configure(Options options);
}
"""
LIBRARY = """
void acme::check(int, const char*, const char*, %(line)s, bool) {}
int acme::configure(Options options) { return options.flags; }
"""
EXTENSION = """
extern "C" int run() { acme::check(0, "", "", 1, true); return acme::configure({}); }
"""


def library(abi: str) -> bytes:
    return library_bytes("libacme.so", (HEADER + LIBRARY) % ABIS[abi], "-s")


def provider(abi: str, salt: str = "", filler: int = 0) -> dict[str, bytes]:
    """The files of a release. `salt` makes it another build; `filler` is the size of a second library."""
    files = {
        "acme/__init__.py": b"import ctypes\nctypes.CDLL(__path__[0] + '/lib/libacme.so')\n",
        "acme/lib/libacme.so": library(abi) + salt.encode(),
        "acme/include/acme.h": (HEADER % ABIS[abi]).encode(),
    }
    if filler:
        large = library_bytes("libacme_large.so", "int large;", "-s")
        files["acme/lib/libacme_large.so"] = large + random.Random(salt).randbytes(filler)
    return files


def extension(package: str, abi: str, salt: str = "") -> dict[str, bytes]:
    """The files of a wheel that relies on `import acme` to have loaded the library."""
    binary = library_bytes("_ops.so", HEADER % ABIS[abi] + EXTENSION, "-s", links=library(abi))
    loader = b"import ctypes, acme\nctypes.CDLL(__path__[0] + '/_ops.so')\n"
    return {f"{package}/__init__.py": loader, f"{package}/_ops.so": binary + salt.encode()}


def add_releases(index: Index, filler: int = 0) -> list[Path]:
    """1.0 has the ABI `old`, and 2.0 `new`."""
    releases = {"1.0": "old", "2.0": "new"}
    return [index.add("acme", version, provider(abi, version, filler)) for version, abi in releases.items()]
