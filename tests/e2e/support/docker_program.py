"""A stand-in for `docker run` of abibot's own image, which is this machine's /usr with `$IMAGE_PROGRAM`.

The program gets only the variables and the paths that the options give it. `$IMAGE_LOG` records those.
"""

import argparse
import json
import os
import sys
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(prog="docker run", allow_abbrev=False)
    parser.add_argument("--rm", action="store_true")
    parser.add_argument("--network", choices=["host"], required=True)
    parser.add_argument("--entrypoint", choices=["abibot"], required=True)
    for name in ("--user", "--workdir"):
        parser.add_argument(name, required=True)
    for name in ("--env", "--volume"):
        parser.add_argument(name, action="append", default=[])
    parser.add_argument("image")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    assert sys.argv[1] == "run", "only `docker run` is supported"
    options = parser.parse_args(sys.argv[2:])

    volumes = sorted(volume.split(":") for volume in options.volume)
    paths = [volume[1] for volume in volumes]
    assert len(set(paths)) == len(paths), "Docker refuses a duplicate mount point"
    variables = {name: os.environ[name] for name in options.env if name in os.environ}
    Path(os.environ["IMAGE_LOG"]).write_text(json.dumps({"words": sys.argv, "paths": paths, "variables": variables}))

    program = Path(os.environ["IMAGE_PROGRAM"])
    command = ["bwrap", "--proc", "/proc", "--dev", "/dev", "--dir", "/tmp", "--chdir", options.workdir]
    for folder in ("/usr", "/lib", "/lib64", str(program.parent)):
        command += ["--ro-bind-try", folder, folder]
    for source, target, *mode in volumes:
        command += ["--ro-bind" if mode == ["ro"] else "--bind", source, target]
    os.execvpe("bwrap", [*command, str(program), *options.arguments], variables)


if __name__ == "__main__":
    main()
