"""A strict stand-in for GitHub on loopback, with one repository.

This file is the protocol: validation, tokens, paging, git and planted faults. github_state.py is what the calls do.
"""

import base64
import json
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from support.git_server import git_handler
from support.github_state import APP_ID, INSTALLATION, NAME, Call, Identity, Refusal, State
from support.octokit import Operation, description
from support.repository import Repository
from support.server import Request, Response, Server

# What GitHub sends the browser back with, once a person has confirmed the manifest.
MANIFEST_CODE = "a180b1a3d263c81b"

# A fault gets a function that does what the request asks, and returns the response to send, or None to hang up.
Fault = Callable[[Callable[[], Response]], Response | None]


def answer(status: int, body: Any, **headers: str) -> Response:
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Response(status, b"" if body is None else json.dumps(body).encode(), named)


def refuse(status: int, message: str = "Refused", **headers: str) -> Fault:
    return lambda _: answer(status, {"message": message}, **headers)


def store_and_hang_up(do: Callable[[], Response]) -> None:
    do()


@dataclass
class Planted:
    operation: str
    fault: Fault
    times: float


class GitHub:
    """Its API is below `/api/v3`, as Enterprise Server's is. `violations` has what abibot should never have sent."""

    def __init__(self, repository: Repository, folder: Path) -> None:
        description()
        self.server = Server(self._handle)
        self.api_url = f"{self.server.url}/api/v3"
        self.state = State(repository, self.server.url)
        self.git = git_handler(repository.path)
        self.page_size = 100
        self.calls: list[tuple[str, float]] = []
        self.violations: list[str] = []
        self._planted: list[Planted] = []
        self._lock = threading.RLock()
        self._key_file = folder / "app.pem"
        self._key: rsa.RSAPrivateKeyWithSerialization | None = None

    def app_environment(self) -> dict[str, str]:
        self._key = self._key or rsa.generate_private_key(65537, 2048)
        form = serialization.PrivateFormat.TraditionalOpenSSL
        self._key_file.write_bytes(
            self._key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption())
        )
        return {"ABIBOT_APP_ID": APP_ID, "ABIBOT_APP_KEY_FILE": str(self._key_file)}

    def plant(self, operation: str, fault: Fault, times: float = 1) -> None:
        """`operation` is an operationId of the description."""
        self._planted.append(Planted(operation, fault, times))

    def count(self, operation: str) -> int:
        return sum(name == operation for name, _ in self.calls)

    def event(self, action: str, number: int = 0, **fields: Any) -> dict[str, Any]:
        """A webhook's payload."""
        payload = {"action": action, "repository": self.state.about(), "installation": {"id": INSTALLATION}}
        return payload | ({"number": number, "pull_request": self.state.pull(number)} if number else {}) | fields

    def comment_event(self, number: int, user: str, text: str) -> dict[str, Any]:
        """Stores the comment, and returns its payload."""
        issue = {"number": number, "user": self.state.pull(number)["user"], "pull_request": {"url": ""}}
        return self.event("created", issue=issue, comment=self.state.add_comment(number, user, text))

    def _is_app(self, token: str) -> bool:
        if self._key is None or token.count(".") != 2:
            return False
        head, claims, signature = (base64.urlsafe_b64decode(part + "==") for part in token.split("."))
        try:
            self._key.public_key().verify(
                signature, token.rpartition(".")[0].encode(), padding.PKCS1v15(), hashes.SHA256()
            )
        except InvalidSignature:
            return False
        stated, now = json.loads(claims), time.time()
        timely = stated["iat"] <= now < stated["exp"] <= now + 600
        return json.loads(head)["alg"] == "RS256" and str(stated["iss"]) == APP_ID and timely

    def _identity(self, token: str) -> Identity | None:
        identity = self.state.tokens.get(token)
        return identity if identity and identity.expires > time.time() else None

    def _handle(self, request: Request) -> Response | None:
        try:
            if request.path == "/api/graphql":
                return answer(200, {"data": self.state.graphql(**json.loads(request.body))})
            return self._git(request) if request.path.startswith(f"/{NAME}.git/") else self._api(request)
        except Exception as error:
            self.violations.append(f"{request.method} {request.target}: {error!r}")
            return answer(400, {"message": repr(error)})

    def _git(self, request: Request) -> Response | None:
        login = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        if not self._identity(login.partition(":")[2]):
            return Response(401, b"", {"WWW-Authenticate": 'Basic realm="GitHub"'})
        return self.git(request)

    def _api(self, request: Request) -> Response | None:
        operation = Operation(request.method, request.path.removeprefix("/api/v3"))
        query = dict(parse_qsl(urlsplit(request.target).query))
        body = json.loads(request.body) if request.body else None
        faults = operation.request_faults(query, body)
        faults += [
            f"no {name}" for name in ("User-Agent", "Accept", "X-GitHub-Api-Version") if name not in request.headers
        ]
        assert not faults, faults
        self.calls.append((operation.id, time.time()))

        def do() -> Response:
            with self._lock:
                try:
                    return self._perform(request, operation, query, body)
                except Refusal as refusal:
                    return answer(refusal.status, {"message": refusal.message})

        for planted in self._planted:
            if planted.operation == operation.id and planted.times > 0:
                planted.times -= 1
                return planted.fault(do)
        return do()

    def _perform(self, request: Request, operation: Operation, query: dict[str, str], body: Any) -> Response:
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if operation.id == "apps/create-from-manifest":
            return self._convert_manifest(operation)
        wants_app = operation.template.startswith("/app") or operation.id == "apps/get-repo-installation"
        identity = (
            Identity("app") if wants_app and self._is_app(token) else None if wants_app else self._identity(token)
        )
        if identity is None:
            raise Refusal(401, "Bad credentials")
        arguments = operation.arguments
        if "repo" in arguments and f"{arguments['owner']}/{arguments['repo']}" != NAME:
            raise Refusal(404, "Not Found")
        if request.method != "GET" and identity.read_only:
            raise Refusal(403, "Resource not accessible by integration")
        call = getattr(self.state, operation.id.replace("/", "_").replace("-", "_"))
        status, result = call(Call(identity, arguments, query, body))
        headers: dict[str, str] = {}
        if request.method == "GET" and any(
            item.get("$ref", "").endswith("/per-page") for item in operation.entry.get("parameters", [])
        ):
            result, headers = self._page(request, query, result, "cursor" if "deliveries" in operation.id else "page")
        faults = operation.response_faults(status, result)
        assert not faults, f"the stand-in's own answer: {faults}"
        return answer(status, result, **headers)

    def _convert_manifest(self, operation: Operation) -> Response:
        if operation.arguments["code"] != MANIFEST_CODE:
            raise Refusal(404, "Not Found")
        self.app_environment()
        app = {"id": int(APP_ID), "html_url": f"{self.server.url}/apps/abibot"}
        return answer(201, app | {"pem": self._key_file.read_text(), "webhook_secret": "secret-from-github"})

    def _page(self, request: Request, query: dict[str, str], result: Any, by: str) -> tuple[Any, dict[str, str]]:
        key = next((key for key in result if isinstance(result[key], list)), None) if isinstance(result, dict) else None
        items = result[key] if key else result
        size, number = min(int(query.get("per_page", 30)), self.page_size), int(query.get(by, 1))
        links = {"prev": number - 1 if number > 1 else 0, "next": number + 1 if number * size < len(items) else 0}
        address = self.server.url + request.path
        header = ", ".join(f'<{address}?{urlencode(query | {by: to})}>; rel="{rel}"' for rel, to in links.items() if to)
        page = items[(number - 1) * size : number * size]
        return result | {key: page} if key else page, {"Link": header} if header else {}


@pytest.fixture
def github_for(tmp_path: Path) -> Iterator[Callable[[Repository], GitHub]]:
    """Starts a stand-in for a repository. The test fails if any request strayed from GitHub's description."""
    started: list[GitHub] = []

    def start(repository: Repository) -> GitHub:
        started.append(GitHub(repository, tmp_path))
        return started[-1]

    yield start
    for github in started:
        github.server.close()
        assert github.violations == []
