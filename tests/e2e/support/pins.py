"""`abibot pins` on a commit of given files."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pytest

from support.files import Files
from support.program import CONFIG, Program
from support.repository import Repository

ACME = {
    "refs": ["acme_ref", "acme_commit"],
    "crates": ["acme-sys"],
    "wheels": ["acme", "acme-cu12", "acme-cu13"],
    "wheel_refs": ["acme_version"],
}


@dataclass
class Reading:
    status: int
    json: Any

    @property
    def targets(self) -> dict[str, Any]:
        return {target["name"]: target for target in self.json["targets"]}

    def of(self, target: str | None = None) -> list[str]:
        """`name text file:line`, with the role unless it is a requirement: of a target, else of the whole commit."""
        lines = []
        for pin in (self.targets[target] if target else self.json)["pins"]:
            role = "" if pin["role"] == "requirement" else pin["role"]
            place = f"{pin['location']['file']}:{pin['location']['line']}"
            lines.append(" ".join(filter(None, [pin["name"], pin["text"], place, role])))
        return lines

    def named(self, name: str, target: str | None = None) -> Any:
        (pin,) = (pin for pin in (self.targets[target] if target else self.json)["pins"] if pin["name"] == name)
        return pin

    @property
    def problems(self) -> list[str]:
        return [f"{item['what']}: {item['reason']}" for item in self.json["unchecked"]]

    @property
    def mismatches(self) -> list[str]:
        return [finding["headline"] for finding in self.json["findings"]]


@pytest.fixture
def read_pins(abibot: Program, repository: Repository) -> Callable[..., Reading]:
    """Commits the files, with `acme` in the catalogue, and checks that every pin's text stands at its location."""

    def read(files: Files, **settings: Any) -> Reading:
        repository.commit({CONFIG: json.dumps({"libraries": {"acme": ACME}} | settings), **files})
        result = abibot("pins", "--repo", repository.path, "--format=json", "--offline")
        for pin in result.json["pins"]:
            place = pin["location"]
            if isinstance(text := files.get(place["file"]), str) and "column" in place:
                line = text.removeprefix("\ufeff").encode().splitlines()[place["line"] - 1]
                assert line[place["column"] - 1 :].startswith(pin["text"].encode()), pin
        return Reading(result.status, result.json)

    return read
