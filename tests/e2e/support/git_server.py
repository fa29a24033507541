"""Git's smart HTTP protocol, answered by the real git."""

import subprocess
from pathlib import Path

from support.server import Handler, Request, Response


def git_handler(repository: Path) -> Handler:
    """Serves fetches of one repository, under any path."""

    def handle(request: Request) -> Response:
        listing = request.method == "GET"
        command = ["git", "-c", "uploadpack.allowAnySHA1InWant=true", "upload-pack", "--stateless-rpc"]
        command += ["--advertise-refs"] * listing + [str(repository)]
        output = subprocess.run(command, input=request.body, capture_output=True).stdout
        preface = b"001e# service=git-upload-pack\n0000" * listing
        kind = "advertisement" if listing else "result"
        return Response(200, preface + output, {"Content-Type": f"application/x-git-upload-pack-{kind}"})

    return handle
