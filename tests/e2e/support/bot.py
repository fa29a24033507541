"""What the tests of the bot share: the example with the facts that earlier tests have read."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
import yaml

from support.example import Example
from support.github import GitHub
from support.github_state import TOKEN, WORKFLOW_TOKEN
from support.program import ROOT, Program, Result
from support.repository import Repository

BREAK = "`ferry-sys =2.0.0` does not compile for batch"


def finding_id(comment: str, rule: str = "binding-does-not-compile") -> str:
    found = re.search(rule + r"\W+(?:code\W+)*([0-9a-f]{8})\b", comment)
    assert found, comment
    return found[1]


def local_sources(example: Example, registry: str = "") -> dict[str, Any]:
    """Settings for work that visits every source, and not only those of the pins that move."""
    catalogue = yaml.safe_load((ROOT / "config/libraries.yaml").read_text())["libraries"]
    settings = example.settings(stated_images=True)
    settings["libraries"] |= {name: {"git": str(example.sdk.path)} for name in catalogue if "git" in catalogue[name]}
    settings["sources"]["images"] = {"registry.example": registry} if registry else {}
    return settings


@dataclass
class Bot:
    """abibot, the example and a stand-in for GitHub that holds the example's project."""

    program: Program
    example: Example
    github: GitHub
    cache: Path

    def options(self, **settings: Any) -> list[Any]:
        config = self.program.config(self.example.settings(stated_images=True) | settings)
        return ["--config", config, "--cache-dir", self.cache]

    def push(self, files: dict[str, str], number: int = 1) -> str:
        """Adds a commit to the pull request, and opens that if need be."""
        project = self.example.project
        project.git("checkout", "--quiet", "--detach", self.github.state.pulls.get(number, "main"))
        commit = project.commit(files)
        project.git("checkout", "--quiet", "main")
        self.github.state.push(number, commit)
        return commit

    def review(self, *arguments: Any, env: dict[str, str] | None = None, **settings: Any) -> Result:
        """Pull request 1, from a terminal."""
        url = f"{self.github.server.url}/acme/product/pull/1"
        credentials = {"ABIBOT_TOKEN": TOKEN} if env is None else env
        return self.program("review", "--pr", url, *arguments, *self.options(**settings), env=credentials)

    def workflow(self, name: str, payload: Any, token: str) -> dict[str, str]:
        """The environment of a step that this event started."""
        files = {key: self.program.home / key for key in ("GITHUB_EVENT_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        for key, path in files.items():
            path.write_text(json.dumps(payload) if key == "GITHUB_EVENT_PATH" else "")
        return {key: str(path) for key, path in files.items()} | {
            "GITHUB_ACTIONS": "true",
            "GITHUB_API_URL": self.github.api_url,
            "GITHUB_EVENT_NAME": name,
            "GITHUB_REPOSITORY": "acme/product",
            "GITHUB_TOKEN": token,
        }

    def pull_workflow(self, token: str = WORKFLOW_TOKEN) -> dict[str, str]:
        """The environment of a step that the opening of pull request 1 started."""
        return self.workflow("pull_request", self.github.event("opened", 1), token)

    def step(self, env: dict[str, str], *arguments: Any, cwd: Path | None = None) -> Result:
        """Answers the workflow's event."""
        return self.program("review", "--post", "--pr", *arguments, *self.options(), env=env, cwd=cwd)

    def say(self, user: str, text: str, env: dict[str, str] | None = None) -> str:
        """Comments on pull request 1, lets abibot answer, and returns its reply if it made one."""
        event = self.github.comment_event(1, user, text)
        result = self.step(self.workflow("issue_comment", event, TOKEN) | (env or {}))
        assert result.status == 0, result.err
        comments = [comment for comment in self.github.state.comments if comment["id"] > event["comment"]["id"]]
        replies = [comment["body"] for comment in comments if comment["body"].startswith("<!-- abibot:reply")]
        assert len(replies) <= 1
        return "".join(replies)

    def comment(self) -> str:
        """The review, of which there must be exactly one."""
        (body,) = (item["body"] for item in self.github.state.comments if item["body"].startswith("<!-- abibot:review"))
        return str(body)


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("shared-cache")


@pytest.fixture
def bot(abibot: Program, example: Example, github_for: Callable[[Repository], GitHub], shared_cache: Path) -> Bot:
    return Bot(abibot, example, github_for(example.project), shared_cache)
