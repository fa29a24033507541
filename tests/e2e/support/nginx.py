"""Runs nginx on loopback."""

from contextlib import AbstractContextManager
from pathlib import Path
from subprocess import Popen

from support.daemons import daemon
from support.tools import require_tool


def nginx(site: str, port: int, folder: Path) -> AbstractContextManager[Popen]:
    """`site` goes into the `http` block. Relative paths start at `folder`."""
    spools = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {spools}\n{site} }}"
    (folder / "nginx.conf").write_text(main)
    return daemon([require_tool("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"], port, folder / "nginx.log")
