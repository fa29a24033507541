"""Git's smart HTTP protocol, answered by the real git."""

import os
import subprocess
from pathlib import Path

from support.server import Handler, Request, Response


def git_handler(repository: Path, version: int = 2, filters: bool = True) -> Handler:
    """Serves fetches of one repository, under any path, in at most this version of the protocol."""

    def handle(request: Request) -> Response:
        listing = request.method == "GET"
        protocol = request.headers.get("Git-Protocol", "") if version == 2 else ""
        command = ["git", "-c", f"uploadpack.allowFilter={filters}", "upload-pack", "--stateless-rpc"]
        command += ["--advertise-refs"] * listing + [str(repository)]
        environment = os.environ | {"GIT_PROTOCOL": protocol}
        output = subprocess.run(command, input=request.body, capture_output=True, env=environment).stdout
        preface = b"001e# service=git-upload-pack\n0000" * listing
        kind = "advertisement" if listing else "result"
        return Response(200, preface + output, {"Content-Type": f"application/x-git-upload-pack-{kind}"})

    return handle


class Metered:
    """A git server that counts the bytes of its answers."""

    def __init__(self, repository: Path, version: int = 2, filters: bool = True) -> None:
        self.git = git_handler(repository, version, filters)
        self.sent = 0

    def __call__(self, request: Request) -> Response | None:
        response = self.git(request)
        self.sent += len(response.body) if response else 0
        return response
