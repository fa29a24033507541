"""Runs the built program."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[3]
PROGRAM = Path(os.environ.get("ABIBOT", ROOT / "build/bin/abibot"))
BUILD = PROGRAM.parents[1]
# A repository's own configuration.
CONFIG = ".github/abibot.yaml"


def clean_environment(home: Path) -> dict[str, str]:
    """No token, proxy or CI variable of the machine reaches the program."""
    kept = ("PATH", "TMPDIR", "ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS", "ABIBOT_DEBUG")
    return {name: os.environ[name] for name in kept if name in os.environ} | {"HOME": str(home)}


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self) -> Any:
        assert self.out, f"no output; status {self.status}: {self.err}"
        return json.loads(self.out)

    def findings(self, status: str = "new", severity: str = "error") -> list[Any]:
        return [item for item in self.json["findings"] if (item["status"], item["severity"]) == (status, severity)]


@dataclass
class Program:
    """abibot with a home, and so a cache, of its own."""

    home: Path

    def __call__(
        self, *arguments: object, stdin: str = "", env: dict[str, str] | None = None, cwd: Path | None = None
    ) -> Result:
        done = subprocess.run(
            [PROGRAM, *map(str, arguments)],
            input=stdin,
            env=clean_environment(self.home) | (env or {}),
            cwd=cwd or self.home,
            capture_output=True,
            text=True,
            timeout=600,
        )
        return Result(done.returncode, done.stdout, done.stderr)

    def config(self, settings: dict[str, Any]) -> Path:
        """Writes an operator's configuration. JSON is YAML."""
        path = self.home / "operator.yaml"
        path.write_text(json.dumps(settings, default=str))
        return path
