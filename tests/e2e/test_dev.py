"""`./dev` beside another apt."""

import fcntl
import os
import subprocess

import pytest
from support.files import write_files, write_programs
from support.program import ROOT


@pytest.mark.parametrize("lock", ["lists/lock", "dpkg/lock-frontend"])
def test_dev_waits_for_the_locks_of_apt(tmp_path, lock):
    """The real apt runs on an empty database with no sources, so once it has the lock it finds no package."""
    places = {"State": "", "State::status": "dpkg/status", "Cache": "", "Etc": "etc", "Log": ""}
    files = {"apt.conf": "".join(f'Dir::{key} "{tmp_path}/{path}";\n' for key, path in places.items())}
    files |= {name: "" for name in ("dpkg/status", "etc/sources.list", "lists/partial/.keep", lock)}
    write_files(tmp_path, files)
    write_programs(tmp_path / "bin", {"dpkg-query": "#!/bin/sh\nexit 1\n", "sudo": '#!/bin/sh\nexec "$@"\n'})
    env = {"PATH": f"{tmp_path}/bin:{os.defpath}", "APT_CONFIG": str(tmp_path / "apt.conf")}

    with (tmp_path / lock).open("w") as held:
        fcntl.lockf(held, fcntl.LOCK_EX)
        dev = subprocess.Popen([ROOT / "dev", "build"], env=env, stderr=subprocess.PIPE, text=True)
        assert dev.stderr.readline().startswith("Installing ")
        assert dev.stderr.readline() == "Waiting for another apt to finish\n"
    assert "Unable to locate package" in dev.communicate()[1]
    assert dev.returncode == 1
