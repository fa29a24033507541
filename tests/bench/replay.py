"""Reviews each first-parent commit of a history as a pull request, offline, and saves the comments to be read."""

import argparse
import json
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.program import PROGRAM


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev replay", description=__doc__)
    parser.add_argument("repository")
    parser.add_argument("range", help="such as FIRST^..main")
    parser.add_argument("out", type=Path, help="the folder for the comments and the cache")
    parser.add_argument("--config", help="an operator's configuration that names local sources")
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    log = ["git", "-C", given.repository, "log", "--first-parent", "--reverse", "--format=%H %s", given.range]
    commits = subprocess.check_output(log, text=True).splitlines()

    def replay(number: int, line: str) -> str:
        commit = line.split()[0]
        command = [PROGRAM, "review", "--repo", given.repository, "--base", f"{commit}^", "--head", commit, "--offline"]
        command += ["--cache-dir", given.out / "cache", *(["--config", given.config] if given.config else [])]
        done = subprocess.run([*command, "--format=json"], capture_output=True, text=True)
        if done.returncode not in (0, 1, 3) or "reader crashed" in done.stdout or not done.stdout:
            print(f"{line}: status {done.returncode}: {done.stderr}", file=sys.stderr)
            return "crash"
        report = json.loads(done.stdout)
        if not any(report.get(key) for key in ("findings", "unchecked", "verify", "pins")):
            return "no comment"
        comment = subprocess.run([*command, "--format=markdown"], capture_output=True, text=True).stdout
        (given.out / f"{number:04}-{report['verdict']}-{commit[:10]}.md").write_text(f"{line}\n\n{comment}")
        return f"comment, {report['verdict']}"

    with ThreadPoolExecutor(2) as pool:
        outcomes = Counter(pool.map(replay, range(len(commits)), commits))
    print(f"{len(commits)} commits", *(f"{count} {name}" for name, count in sorted(outcomes.items())), sep="\n")
    return 1 if outcomes["crash"] else 0


if __name__ == "__main__":
    sys.exit(main())
