"""Repositories made by the real git."""

import os
import subprocess
from pathlib import Path

from support.files import Files, write_files


class Repository:
    def __init__(self, path: Path) -> None:
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *arguments: str) -> str:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        environment = os.environ | {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_TERMINAL_PROMPT": "0"}
        command = ["git", *identity, "-C", str(self.path), *arguments]
        return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()

    def commit(self, files: Files, tag: str = "") -> str:
        """Writes the files over what is there, and returns the new commit."""
        write_files(self.path, files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=Change")
        if tag:
            self.git("tag", tag)
        return self.git("rev-parse", "HEAD")
