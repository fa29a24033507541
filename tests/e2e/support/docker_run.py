"""A stand-in for `docker run`: it runs the command inside an unpacked image, with that image's environment alone.

The image `HOST/REPOSITORY:TAG` is the bundle `$BUNDLES/TAG` that `umoci unpack` made.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

# An ordinary user may change the root only within a user namespace.
AS_ROOT = [] if os.geteuid() == 0 else ["unshare", "--map-root-user"]


def can_enter_images() -> bool:
    chroot = shutil.which("chroot", path="/usr/sbin:/usr/bin") or "chroot"
    return subprocess.run([*AS_ROOT, chroot, "/", "true"], capture_output=True).returncode == 0


def main() -> None:
    if os.geteuid() != 0:
        os.execvp(AS_ROOT[0], [*AS_ROOT, sys.executable, *sys.argv])
    parser = argparse.ArgumentParser(prog="docker run", allow_abbrev=False)
    parser.add_argument("--rm", action="store_true")
    parser.add_argument("--entrypoint", required=True)
    parser.add_argument("-e", "--env", action="append", default=[])
    parser.add_argument("image")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    assert sys.argv[1] == "run", "only `docker run` is supported"
    options = parser.parse_args(sys.argv[2:])

    bundle = Path(os.environ["BUNDLES"], options.image.rpartition(":")[2])
    settings = json.loads((bundle / "config.json").read_text())["process"]["env"] + options.env
    environment = dict(setting.split("=", 1) for setting in settings)
    os.chroot(bundle / "rootfs")
    os.chdir("/")
    path = next(
        path for folder in environment["PATH"].split(":") if os.path.exists(path := f"{folder}/{options.entrypoint}")
    )
    os.execve(path, [options.entrypoint, *options.arguments], environment)


if __name__ == "__main__":
    main()
