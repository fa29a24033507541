"""A project whose pins are wheels."""

from collections.abc import Mapping
from typing import Any

import pytest

from support import acme
from support.program import Program, Result
from support.python_index import Index
from support.repository import Repository


class WheelProject:
    """A repository whose wheels come from `index`, with acme in the catalogue."""

    def __init__(self, abibot: Program, repository: Repository, index: Index) -> None:
        self.abibot = abibot
        self.repository = repository
        self.env: dict[str, str] = {}
        self.settings: dict[str, Any] = {
            "sources": {"python": [index.url]},
            "libraries": {"acme": acme.CATALOGUE_ENTRY},
        }

    def run(self, *arguments: object) -> Result:
        return self.abibot(*arguments, "--config", self.abibot.config(self.settings), env=self.env)

    def change(self, before: str | Mapping[str, str], after: str | Mapping[str, str]) -> None:
        """Commits base and head. A text stands for requirements.txt."""
        for files in (before, after):
            self.repository.commit({"requirements.txt": files} if isinstance(files, str) else files)

    def review(self, *options: str, form: str = "json") -> Result:
        commits = ["--repo", self.repository.path, "--base", "HEAD~", "--head", "HEAD"]
        return self.run("review", *commits, "--format", form, *options)


@pytest.fixture
def wheel_project(abibot: Program, repository: Repository, python_index: Index) -> WheelProject:
    return WheelProject(abibot, repository, python_index)
