"""Prints seeded questions about versions, with the answers of Python's `packaging`: one a line, split by tabs."""

import itertools
import random
from collections.abc import Iterator

from packaging.markers import Marker
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

pick = random.Random(440).choice

NORMAL = [
    ["", "", "", "", "", "1!"],
    ["1", "1.0", "1.0.0", "1.0.1", "1.1", "1.10", "2", "2.0"],
    ["", "", "", "a1", "b2", "rc1", "rc10"],
    ["", "", "", ".post0", ".post2"],
    ["", "", "", ".dev0", ".dev3"],
    ["", "", "", "+cu130", "+cpu.2", "+cpu.10", "+7"],
]
ODD = [
    ["", "", "v", "V", " ", "0!", "!"],
    ["1", "01.020", "1.2.3.4", "24.04", "1.", "1..2"],
    ["", "", "a", "-ALPHA.1", "_beta2", ".c3", "pre", "preview-4", "RC_1", "x1"],
    ["", "", "-1", "post", ".REV2", "_r3", "-"],
    ["", "", "dev", "-DEV.4", "_dev"],
    ["", "", "+Ubuntu-1_a", "+007", "+a..b", "+", " "],
]
REQUIREMENT = [
    ["acme", "Acme_Core.x", " a1 ", "-a", "a."],
    ["", "", "[cu12]", " [ A_b , c ] ", "[]", "[a"],
    ["", "==1.0", " >= 1 , < 2 ", " (~=1.4)", "=1", "(==1", " 1.0", "==1.*", " @ https://host.example/a.whl "],
    ["", "", ";python_version<'3.9'", ' ; os_name == "posix" and extra == "x"', ";", "; nothing == '1'"],
]
COMPARISONS = [
    "python_version >= '3.9'",
    "python_version < '3.10'",
    "'3.12' == python_version",
    "python_version ~= '3.10'",
    "python_full_version == '3.12.*'",
    "python_full_version > '3.12.0'",
    "python_version in '3.9 3.10'",
    "platform_machine != 'x86_64'",
    "'arch' not in platform_machine",
    'sys_platform=="linux"',
    "os.name == 'nt'",
    "platform_system == 'Darwin'",
    "platform_python_implementation == 'CPython'",
    "extra == 'Cu_12'",
    "extra != 'cu-12'",
]


def spell(parts: list[list[str]]) -> str:
    return "".join(pick(choices) for choices in parts)


def spellings() -> Iterator[tuple[object, ...]]:
    for _ in range(1500):
        text = spell(ODD)
        try:
            yield "spelling", text, Version(text)
        except InvalidVersion:
            yield "spelling", text, "invalid"


def orders() -> Iterator[tuple[object, ...]]:
    for a, b in itertools.product([spell(NORMAL) for _ in range(70)], repeat=2):
        yield "order", a, b, (Version(a) > Version(b)) - (Version(a) < Version(b))


def clause() -> str:
    sign = pick(["==", "!=", "<", "<=", ">", ">=", "~=", "==="])
    # Releases of `packaging` differ on a wildcard after an epoch or a label, and on `~=` before a label.
    if sign == "~=" or pick(range(6)) == 0 and sign != "===":
        return sign + pick(NORMAL[1]) + ("" if sign == "~=" else ".*")
    return sign + spell(NORMAL)


def matches() -> Iterator[tuple[object, ...]]:
    for _ in range(6000):
        text, version = ",".join(clause() for _ in range(pick([1, 1, 2]))), spell(NORMAL)
        try:
            yield "match", text, version, int(SpecifierSet(text).contains(version, prereleases=True))
        except InvalidSpecifier:
            yield "match", text, version, "invalid"


def requirements() -> Iterator[tuple[object, ...]]:
    for _ in range(1500):
        text = spell(REQUIREMENT)
        try:
            read = Requirement(text)
        except InvalidRequirement:
            yield "requirement", text, "invalid"
            continue
        extras = ",".join(sorted(canonicalize_name(extra) for extra in read.extras))
        yield "requirement", text, f"{canonicalize_name(read.name)} {extras} {len(read.specifier)} {read.url or ''}"


def markers() -> Iterator[tuple[object, ...]]:
    for _ in range(1000):
        shape = pick(["{}", "{} and {}", "{} or {} and {}", "({} or {}) and {}", "{} and ({}) or {}"])
        text = shape.format(*(pick(COMPARISONS) for _ in range(3)))
        python, machine, extra = pick(["3.9", "3.10", "3.12"]), pick(["x86_64", "aarch64"]), pick(["", "cu-12"])
        environment = {"python_version": python, "python_full_version": python + ".0", "platform_machine": machine}
        yield "marker", text, python, machine, extra, int(Marker(text).evaluate(environment | {"extra": extra}))


for fields in itertools.chain(spellings(), orders(), matches(), requirements(), markers()):
    print(*fields, sep="\t")
