"""Generates libraries at random, replaces some by other builds, and holds `abibot wheel` to the real ld.so.

ABIBOT_SEEDS sets the number of runs.
"""

import os
import random

import pytest
from support.elf import loader_faults, shared

SEEDS = range(int(os.environ.get("ABIBOT_SEEDS", "60")))
FOLDERS = ["first", "second", "private", "hidden"]
DEFINITIONS = [
    "void {0}(void) {{}}",
    "__attribute__((weak)) void {0}(void) {{}}",
    'static void* pick_{0}(void) {{ return 0; }} void {0}(void) __attribute__((ifunc("pick_{0}")));',
]


class Library:
    """`libN.so` defines `sN_0` to `sN_2`, and uses some symbols of the libraries after it."""

    def __init__(self, rng, number, later):
        self.name = f"lib{number}.so"
        self.versioned = rng.random() < 0.6
        self.symbols = {f"s{number}_{n}": rng.choice(["V1", "V2"]) for n in range(3)}
        self.needed = [library for library in later if rng.random() < 0.6]
        reachable = self.needed + [further for library in self.needed for further in library.needed]
        self.uses = {s: rng.random() < 0.25 for library in reachable for s in library.symbols if rng.random() < 0.5}
        tag = rng.choice(["--enable-new-dtags", "--disable-new-dtags"])
        path = ":".join(f"$ORIGIN/../{folder}" for folder in rng.sample(FOLDERS, rng.randint(1, 3)))
        self.search = [f"-Wl,{tag},-rpath,{path}"] if rng.random() < 0.7 else []

    def build(self, rng, root, folder, edit=None):
        symbols, source, victim = dict(self.symbols), [], rng.choice(list(self.symbols))
        if edit == "remove":
            del symbols[victim]
        elif edit == "move":
            symbols[victim] = "V3"
        elif edit == "drop a version":
            symbols = dict.fromkeys(symbols, "V1")
        elif edit == "supersede" and self.versioned:
            source.append(f'void old(void) {{}} __asm__(".symver old, {victim}@{symbols.pop(victim)}");')
        source += [rng.choice(DEFINITIONS).format(symbol) for symbol in symbols]
        source += [f"void {s}(void) {'__attribute__((weak))' if weak else ''};" for s, weak in self.uses.items()]
        source.append(f"__attribute__((used)) static void use(void) {{ {' '.join(s + '();' for s in self.uses)} }}")
        options = [*self.search, *(root / "linked" / library.name for library in self.needed)]
        if self.versioned:
            nodes = ["V1"] if edit == "drop a version" else ["V1", "V2", "V3"]
            lists = {node: "".join(f"{s};" for s in symbols if symbols[s] == node) for node in nodes}
            (root / "versions").write_text("".join(f"{node} {{ {names} }};" for node, names in lists.items()))
            options.append(f"-Wl,--version-script,{root / 'versions'}")
        return shared(root / folder / self.name, "\n".join(source), *options)


@pytest.mark.parametrize("seed", SEEDS)
def test_abibot_misses_what_the_loader_misses(abibot, tmp_path, seed):
    rng = random.Random(seed)
    libraries = []
    for number in range(4, 0, -1):
        libraries.append(Library(rng, number, libraries))
        libraries[-1].build(rng, tmp_path, "linked")
        for folder in rng.sample(FOLDERS, rng.randint(2, 3)):
            edit = rng.choice([None, None, None, "remove", "move", "drop a version", "supersede"])
            libraries[-1].build(rng, tmp_path, folder, edit)
    consumer = Library(rng, 0, libraries).build(rng, tmp_path, "consumer")
    providers = [tmp_path / "first", tmp_path / "second"]
    for folder in providers:
        folder.mkdir(exist_ok=True)

    report = abibot("wheel", consumer, *(f"--with={folder}" for folder in providers), "--format", "json").json

    keys = {"missing-library": "library", "missing-version": "version", "missing-symbol": "symbol"}
    found = {(item["rule"], item[keys[item["rule"]]]) for item in report["findings"] if item["rule"] in keys}
    real = loader_faults(consumer, providers)
    causes = {fault for fault in real if fault[0] != "missing-symbol"}
    # ld.so also lists each symbol of a missing library or version, which abibot leaves to that finding.
    assert causes <= found
    assert causes or found == real
    # It goes on past a missing library with a stand-in, against which it checks no versions.
    if any(rule == "missing-library" for rule, _ in real):
        found = {fault for fault in found if fault[0] != "missing-version"}
    assert found <= real
