"""A real Gitea on loopback, one for the whole test session."""

import base64
import itertools
import json
import os
import shutil
import subprocess
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from support.daemons import as_server_user, daemon, server_folder, server_user
from support.server import free_port
from support.tools import require_tool
from support.waiting import TIMEOUT, wait_for

BOT = "abibot"
PASSWORD = "only-for-tests"

# Everything that would reach beyond loopback is off.
SETTINGS = """\
RUN_USER = {user}
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[service]
DISABLE_REGISTRATION = true
[openid]
ENABLE_OPENID_SIGNIN = false
[oauth2]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[mirror]
ENABLED = false
[repository]
DISABLE_MIGRATIONS = true
[indexer]
ISSUE_INDEXER_TYPE = db
[webhook]
ALLOWED_HOST_LIST = loopback
DELIVER_TIMEOUT = 60
[queue]
TYPE = channel
[log]
LEVEL = Warn
"""


def call(url: str, method: str, body: Any, authorization: str) -> Any:
    data = None if body is None else json.dumps(body).encode()
    headers = {"Authorization": authorization, "Content-Type": "application/json"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(urllib.request.Request(url, data, headers, method=method), timeout=TIMEOUT) as response:
            return json.loads(response.read() or "null")
    except urllib.error.HTTPError as error:
        raise AssertionError(f"{method} {url}: {error.code} {error.read().decode()}") from None


@dataclass
class User:
    name: str
    token: str
    server_url: str

    def api(self, method: str, path: str, body: Any = None) -> Any:
        return call(f"{self.server_url}/api/v1{path}", method, body, f"Bearer {self.token}")


@dataclass
class GiteaRepository:
    """Calls are made as `user`. The default branch is `main`."""

    name: str
    user: User

    def api(self, method: str, path: str, body: Any = None) -> Any:
        return self.user.api(method, f"/repos/{self.name}{path}", body)

    def seen_by(self, user: User) -> "GiteaRepository":
        return GiteaRepository(self.name, user)

    def grant(self, user: User, permission: str) -> None:
        """`permission` is read, write or admin."""
        self.api("PUT", f"/collaborators/{user.name}", {"permission": permission})

    def fork(self, user: User) -> "GiteaRepository":
        return GiteaRepository(self.seen_by(user).api("POST", "/forks", {})["full_name"], user)

    def add_webhook(self, url: str, secret: str) -> None:
        config = {"url": url, "content_type": "json", "secret": secret}
        events = ["pull_request", "issue_comment", "push"]
        self.api("POST", "/hooks", {"type": "gitea", "active": True, "events": events, "config": config})

    def push(self, checkout: Path, *refspecs: str) -> None:
        """Force-pushes from a local repository, as in `push(path, "HEAD:refs/heads/bump")`."""
        header = f"http.extraHeader=Authorization: Bearer {self.user.token}"
        remote = f"{self.user.server_url}/{self.name}.git"
        command = ["git", "-C", str(checkout), "-c", header, "-c", "http.proxy=", "push", "-qf", remote, *refspecs]
        subprocess.run(command, check=True)
        pushed = {refspec.partition(":refs/heads/")[2] for refspec in refspecs} - {""}
        wait_for(lambda: pushed <= set(self.branches()), f"Gitea to list {pushed}")

    def branches(self) -> list[str]:
        pages = (self.api("GET", f"/branches?limit=50&page={page}") for page in itertools.count(1))
        return [branch["name"] for page in itertools.takewhile(bool, pages) for branch in page]

    def commit(self, branch: str, files: Mapping[str, str]) -> str:
        """Writes the files on the branch, which starts from main if it is new. Returns the commit."""
        start = branch if branch in self.branches() else "main"
        changes = [
            {"operation": "upload", "path": path, "content": base64.b64encode(text.encode()).decode()}
            for path, text in files.items()
        ]
        body = {"branch": start, "new_branch": branch, "message": "Change " + ", ".join(files), "files": changes}
        return self.api("POST", "/contents", body)["commit"]["sha"]

    def open_pull(self, head: str) -> int:
        """`head` is a branch, or `user:branch` for a fork."""
        return self.api("POST", "/pulls", {"head": head, "base": "main", "title": f"Merge {head}"})["number"]

    def comment(self, number: int, text: str) -> dict[str, Any]:
        return self.api("POST", f"/issues/{number}/comments", {"body": text})

    def comments(self, number: int) -> list[dict[str, Any]]:
        """The bot's."""
        return [item for item in self.api("GET", f"/issues/{number}/comments") if item["user"]["login"] == BOT]


class Gitea:
    """`owner` administers the server and owns the repositories. `bot` is for abibot, with the least scopes it needs."""

    def __init__(self, url: str, owner_token: str):
        self.url = url
        self.owner = User("owner", owner_token, url)
        self._numbers = itertools.count(1)
        self.bot = self._create_user(BOT, ["write:repository", "write:issue", "read:user"])

    def _create_user(self, name: str, scopes: list[str]) -> User:
        account = {"username": name, "email": f"{name}@example.invalid", "password": PASSWORD}
        self.owner.api("POST", "/admin/users", account | {"must_change_password": False})
        basic = "Basic " + base64.b64encode(f"{name}:{PASSWORD}".encode()).decode()
        token = call(f"{self.url}/api/v1/users/{name}/tokens", "POST", {"name": "test", "scopes": scopes}, basic)
        return User(name, token["sha1"], self.url)

    def create_user(self, role: str) -> User:
        return self._create_user(f"{role}{next(self._numbers)}", ["all"])

    def create_repository(self, *, private: bool = False, empty: bool = False, bot: str = "write") -> GiteaRepository:
        """It has a first commit unless it is `empty`. `bot` is abibot's permission."""
        settings = {"name": f"demo{next(self._numbers)}", "default_branch": "main", "auto_init": not empty}
        created = self.owner.api("POST", "/user/repos", settings | {"private": private})
        repository = GiteaRepository(created["full_name"], self.owner)
        repository.grant(self.bot, bot)
        return repository

    def serve_arguments(self) -> list[str]:
        return ["--forge", "gitea", "--api-url", f"{self.url}/api/v1"]


@pytest.fixture(scope="session")
def gitea() -> Iterator[Gitea]:
    installed = require_tool("gitea")
    with server_folder() as folder:
        # The server user may be unable to reach the place where the program is installed.
        program = shutil.copy(installed, folder)
        port = free_port()
        settings = folder / "app.ini"
        settings.write_text(SETTINGS.format(user=server_user().pw_name, folder=folder, port=port))
        os.chown(settings, server_user().pw_uid, -1)
        command = [program, "-c", str(settings), "-w", str(folder)]
        environment = {"HOME": str(folder), "USER": server_user().pw_name, "PATH": os.defpath}
        options: dict[str, Any] = {"cwd": folder, "env": environment, **as_server_user()}

        def administer(*arguments: str) -> str:
            return subprocess.check_output([*command, *arguments], text=True, **options)

        administer("migrate")
        owner = ["--username", "owner", "--password", PASSWORD, "--email", "owner@example.invalid", "--admin"]
        created = administer("admin", "user", "create", *owner, "--must-change-password=false", "--access-token")
        with daemon([*command, "web"], port, folder / "output.log", **options):
            yield Gitea(f"http://127.0.0.1:{port}", created.split()[-1])
