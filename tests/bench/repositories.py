"""Large repositories: pull requests that change no recipe, and the first fetch from a forge."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from measure import Row, Run, abibot, expect, measure
from support.git_server import Metered
from support.github import GitHub
from support.github_state import NAME, TOKEN
from support.program import PROGRAM
from support.repository import Repository

# How many commits of the base the pull requests lack.
BEHIND = 100


class Project(Repository):
    """A repository with the history of another, to which commits can be added."""

    def __init__(self, original: Path, path: Path) -> None:
        super().__init__(path)
        asked = ["git", "-C", str(original), "rev-parse", "--path-format=absolute", "--git-path", "objects", "HEAD"]
        objects, self.tip = subprocess.check_output(asked, text=True).splitlines()
        (path / ".git/objects/info/alternates").write_text(objects)
        self.git("update-ref", "refs/heads/main", self.tip)

    def edit(self, parent: str, pattern: str) -> str:
        """A child of `parent` with a blank line at the end of the first file that matches."""
        self.git("read-tree", parent)
        path = self.git("ls-files", "-z", pattern).split("\0")[0]
        expect(path, f"a file that matches {pattern}")
        self.git("checkout-index", "--force", path)
        with (self.path / path).open("a") as file:
            file.write("\n")
        self.git("update-index", path)
        return self.git("commit-tree", "-p", parent, "-m", "Change", self.git("write-tree"))


def version_and_diff(repository: Path, base: str, head: str) -> Run:
    peer = measure([PROGRAM, "--version"])
    peer.seconds += measure(["git", "-C", repository, "diff", "--name-only", base, head]).seconds
    return peer


def unchanged_recipes(name: str, project: Project, folder: Path) -> Iterator[Row]:
    """A warm review follows one of an earlier base, as it does in a service."""
    base = project.edit(project.tip, "*/__init__.py")

    def review(base: str, head: str) -> list[object]:
        return ["review", "--repo", project.path, "--base", base, "--head", head]

    earlier = folder / "earlier-cache"
    shutil.rmtree(earlier, ignore_errors=True)
    first = review(project.tip, project.edit(project.tip, "*/configs/*.json"))
    subprocess.run([PROGRAM, *map(str, first), "--offline", "--cache-dir", earlier], check=True, capture_output=True)
    for what, pattern, cache in (
        ("source code", "*/utils.py", None),
        ("a data file", "*/configs/*.json", None),
        ("a data file, warm", "*/configs/*.json", earlier),
        ("a workflow, warm", ".github/workflows/*.yml", earlier),
    ):
        head = project.edit(base, pattern)
        ours = abibot(folder, *review(base, head), cache_from=cache)
        expect(ours.status == 0 and not ours.json["findings"], "an empty report")
        peer = version_and_diff(project.path, base, head)
        yield Row(f"{name}: a change of {what}", ours, "abibot --version, git diff", peer)


def first_fetch(name: str, project: Project, folder: Path) -> Row:
    """The peer is told the merge base, which abibot has to find."""
    fork = project.git("rev-parse", f"{project.tip}~{BEHIND}")
    head = project.edit(fork, "*/__init__.py")
    github = GitHub(project, folder)
    github.git = server = Metered(project.path)
    github.state.push(1, head)

    cache, clone = folder / "cache", folder / "clone"
    review = f"ABIBOT_TOKEN={TOKEN} {PROGRAM} review --pr {github.server.url}/{NAME}/pull/1 --format=json"
    ours = measure(f"{review} --cache-dir {cache}", empty=cache)
    expect(ours.status == 0 and (ours.json["base"], ours.json["head"]) == (project.tip, head), "a review of the merge")
    our_mb = server.sent / ours.count / 1e6

    server.sent = 0
    url = f"{github.server.url}/{NAME}.git".replace("//", f"//user:{TOKEN}@")
    peer = measure(f"git init -q --bare {clone} && git -C {clone} fetch --depth=1 {url} main {fork} {head}", clone)
    expect(peer.status == 0, "git's fetch")
    peer_name = f"git fetch --depth=1 of three commits, {server.sent / peer.count / 1e6:.0f} MB"
    return Row(f"{name}: the first review from a forge, {our_mb:.0f} MB fetched", ours, peer_name, peer)


def repository_rows(vllm: Path, sglang: Path, folder: Path) -> Iterator[Row]:
    for name, original in (("vLLM", vllm), ("sglang", sglang)):
        project = Project(original, folder / name)
        yield from unchanged_recipes(name, project, folder)
        yield first_fetch(name, project, folder)
