"""Mutates generated headers at random, and holds `abibot headers` to what g++ makes of each side.

ABIBOT_SEEDS sets the number of runs.
"""

import copy
import os
import random
import re

import pytest
from support.tools import output_of

SEEDS = range(int(os.environ.get("ABIBOT_SEEDS", "6")))
CLASSES = 25
SCALARS = ["char", "short", "int", "long", "long double"]
ARGUMENTS = ["int", "unsigned", "long", "double", "const char*", "Tag&", "void (*)(Tag*)"]


def new_class(rng):
    return {
        "fields": [[f"f{n}", rng.choice(SCALARS)] for n in range(rng.randint(1, 4))],
        "virtuals": [f"v{n}" for n in range(rng.choice([0, 0, 2, 3]))],
        "bases": rng.sample(["Plain", "Dynamic", "Padded"], rng.randint(0, 2)),
        "arguments": rng.choices(ARGUMENTS, k=2),
        "const": rng.random() < 0.5,
        "packed": False,
        "key": "struct",
    }


def mutated(rng, original):
    changed = copy.deepcopy(original)
    fields, virtuals = changed["fields"], changed["virtuals"]
    edits = [
        lambda: fields.insert(rng.randrange(len(fields)), ["added", "long double"]),
        lambda: rng.choice(fields).__setitem__(1, rng.choice(SCALARS)),
        lambda: rng.shuffle(fields),
        lambda: rng.shuffle(virtuals),
        lambda: virtuals.insert(0, "first"),
        lambda: virtuals and virtuals.pop(0),
        lambda: changed["bases"].reverse(),
        lambda: changed["arguments"].__setitem__(0, rng.choice(ARGUMENTS)),
        lambda: changed.update(const=not changed["const"]),
        lambda: changed.update(packed=not changed["bases"] and not virtuals),
        lambda: changed.update(key="class"),
    ]
    rng.choice(edits)()
    return changed


def build(folder, classes):
    """Writes the header, and returns for each class what g++ says: symbols, size, offsets and vtables."""
    header = ["struct Tag; struct Plain { int p; }; struct Padded { Padded() {} long q; char r; };"]
    header.append("struct Dynamic { virtual void d() {} };")
    source, facts = ['#include "api.hpp"', "#include <cstdio>", "#include <cstddef>"], []
    for number, item in enumerate(classes):
        name = f"C{number:02}"
        method = f"m({', '.join(item['arguments'])}){' const' if item['const'] else ''}"
        bases = " : " + ", ".join(f"public {base}" for base in item["bases"]) if item["bases"] else ""
        members = [f"{kind} {field};" for field, kind in item["fields"]]
        members += [f"virtual void {virtual}();" for virtual in item["virtuals"]]
        packed = "[[gnu::packed]]" if item["packed"] else ""
        header.append(f"{item['key']} {packed} {name}{bases} {{ public: void {method}; {' '.join(members)} }};")
        source += [f"void {name}::{method} {{}}"] + [f"void {name}::{virtual}() {{}}" for virtual in item["virtuals"]]
        numbers = [f"sizeof({name})", f"alignof({name})"]
        for field in sorted(field for field, _ in item["fields"]):
            numbers += [f"offsetof({name}, {field})", f"sizeof({name}::{field})"]
        for base in sorted(item["bases"]):
            numbers.append(f"(size_t)static_cast<{base}*>(({name}*)4096)")
        facts.append(f'printf("{"%zu " * len(numbers)}\\n", {", ".join(numbers)});')
    folder.mkdir()
    (folder / "api.hpp").write_text("\n".join(header))
    (folder / "main.cpp").write_text("\n".join([*source, "int main() {", *facts, "}"]))
    output_of("g++", "-w", "-fdump-lang-class=classes", "main.cpp", "-o", "main", cwd=folder)
    symbols, dump = output_of("nm", "-j", folder / "main").split(), (folder / "classes").read_text()
    return [
        {
            "layout": layout,
            "symbols": {symbol for symbol in symbols if re.match(rf"_ZNK?3C{number:02}\d", symbol)},
            "vtable": re.findall(
                r"\)\)(\w+::\w+)", "".join(re.findall(rf"(?s)Vtable for C{number:02}\n.*?\n\n", dump))
            ),
        }
        for number, layout in enumerate(output_of(folder / "main").splitlines())
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_binary_breaks_are_those_that_gxx_shows(abibot, tmp_path, seed):
    rng = random.Random(seed)
    before = [new_class(rng) for _ in range(CLASSES)]
    after = [mutated(rng, item) for item in before]
    old, new = build(tmp_path / "old", before), build(tmp_path / "new", after)

    result = abibot("headers", tmp_path / "old/api.hpp", tmp_path / "new/api.hpp", "--format", "json").json

    assert not result.get("unchecked")
    for number, (was, now) in enumerate(zip(old, new, strict=True)):
        changes = [change for change in result["changes"] if change["entity"].startswith(f"C{number:02}")]
        breaks = [change for change in changes if change["impact"] == "binary"]
        story = (before[number], after[number], changes)
        assert bool(breaks) == (was != now), story
        for change in breaks:
            for side, facts in (("old_symbol", was), ("new_symbol", now)):
                if change.get(side, "").startswith("_ZN"):
                    assert change[side] in facts["symbols"], story
        if was["vtable"] and was["vtable"] != now["vtable"] and was["layout"] == now["layout"]:
            assert {change["kind"] for change in breaks} & {"vtable-changed", "function-removed"}, story
