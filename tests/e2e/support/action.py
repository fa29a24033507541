"""Runs the Action's own steps as a runner would. Those that only keep the cache are left out."""

import re
import subprocess
from pathlib import Path

import yaml

from support.bot import Bot
from support.program import ROOT, clean_environment
from support.tools import run

ACTION = ROOT / "deploy/action"
# The repository that holds the Action, as a workflow names it under `uses`.
PUBLISHER = "Acme/abibot"


def run_action(
    bot: Bot, env: dict[str, str], cwd: Path | None = None, **inputs: object
) -> subprocess.CompletedProcess[str]:
    """The result of the first step that fails, else of the last."""
    action = yaml.safe_load((ACTION / "action.yml").read_text())
    assert inputs.keys() <= action["inputs"].keys()
    context = {"github.token": env["GITHUB_TOKEN"], "github.action_repository": PUBLISHER}

    def expanded(text: str) -> str:
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: context[found[1]], text)

    for name, about in action["inputs"].items():
        context[f"inputs.{name}"] = str(inputs[name]) if name in inputs else expanded(about["default"])
    folder = bot.program.home
    added = folder / "GITHUB_PATH"
    added.write_text("")
    runner = {"RUNNER_TEMP": str(folder), "GITHUB_ACTION_PATH": str(ACTION), "GITHUB_PATH": str(added)}
    runner = clean_environment(folder) | runner | {name: env[name] for name in env if name != "GITHUB_TOKEN"}
    for step in (step for step in action["runs"]["steps"] if "run" in step):
        own = {name: expanded(value) for name, value in step["env"].items()}
        own["PATH"] = ":".join([*added.read_text().splitlines(), runner["PATH"]])
        done = run("bash", "-eo", "pipefail", "-c", step["run"], env=runner | own, cwd=cwd or folder)
        if done.returncode != 0:
            break
    return done
