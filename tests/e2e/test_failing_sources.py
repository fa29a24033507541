"""A source that fails is asked again, and never makes a review pass."""

import gzip
import random

import pytest
from support import acme
from support.git_server import git_handler
from support.repository import Repository
from support.server import Response

HTML = {"Content-Type": "text/html"}


@pytest.fixture
def breaking(wheel_project, python_index):
    """A change that breaks kernels. The new acme is large enough to be read by ranges."""
    python_index.add("acme", "1.0", acme.provider("old"))
    python_index.add("acme", "2.0+cu130", acme.provider("new", "2.0", 2**18))
    python_index.add("kernels", "0.3", acme.extension("kernels", "old"))
    wheel_project.change("acme==1.0\nkernels==0.3\n", "acme==2.0\nkernels==0.3\n")
    return wheel_project


def rules(result):
    assert not result.json.get("unchecked")
    return [finding["rule"] for finding in result.findings()]


def kinds(result):
    assert result.json["verdict"] == "incomplete"
    return {item["kind"] for item in result.json["unchecked"]}


def cut(response, size):
    headers = response.headers | {"Content-Length": str(len(response.body)), "Connection": "close"}
    return Response(response.status, response.body[:size], headers)


@pytest.mark.parametrize(
    "fault",
    [
        lambda _: Response(503),
        lambda _: Response(429, headers={"Retry-After": "0"}),
        lambda _: None,
        lambda r: cut(r, 9),
    ],
    ids=["503", "429", "no answer", "half an answer"],
)
def test_every_request_may_fail_once(breaking, python_index, fault):
    failed = set()

    def handle(request):
        response = python_index.handle(request)
        key = request.path, request.headers.get("Range", "").partition("-")[2]
        if key in failed:
            return response
        failed.add(key)
        return fault(response)

    python_index.server.handler = handle
    assert rules(breaking.review()) == ["missing-symbol"]


@pytest.mark.parametrize("ranges", [True, False])
def test_a_download_is_resumed_as_long_as_it_gets_further(breaking, python_index, ranges):
    python_index.ranges = ranges

    def handle(request):
        response = python_index.handle(request)
        asked = sum(earlier.path == request.path for earlier in python_index.server.requests)
        return cut(response, 10_000 * (1 if ranges else 3 * asked)) if request.path.startswith("/files/") else response

    python_index.server.handler = handle
    assert rules(breaking.review()) == ["missing-symbol"]


def test_a_file_that_changes_is_not_spliced(breaking, python_index):
    def handle(request):
        response = python_index.handle(request)
        response.headers["ETag"] = str(len(python_index.server.requests))
        return cut(response, 3000) if "acme-2.0" in request.path else response

    python_index.server.handler = handle
    result = breaking.review()
    assert "unavailable" in kinds(result)
    assert "it changed while it was read" in result.out


def test_pages_are_compressed_and_a_plus_is_encoded(breaking, python_index):
    def handle(request):
        response = python_index.handle(request)
        if not request.path.startswith("/simple/"):
            return Response(400) if "Accept-Encoding" in request.headers or "+" in request.target else response
        if "gzip" not in request.headers.get("Accept-Encoding", ""):
            return Response(400)
        return Response(200, gzip.compress(response.body.replace(b"%2B", b"+")), HTML | {"Content-Encoding": "gzip"})

    python_index.server.handler = handle
    assert rules(breaking.review()) == ["missing-symbol"]


@pytest.mark.parametrize(
    ("part", "answer", "kind", "requests"),
    [
        ("/simple/acme/", Response(503), "unavailable", 4),
        ("/simple/acme/", Response(503, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}), "unavailable", 1),
        ("/simple/acme/", Response(403, headers={"X-RateLimit-Remaining": "0"}), "unavailable", 1),
        ("/simple/acme/", Response(401), "refused", 1),
        ("/simple/acme/", Response(302, headers={"Location": "/users/sign-in"}), "refused", 1),
        ("/simple/acme/", Response(200, b'<form action="?next=acme"><input type="password">', HTML), "refused", 1),
        ("/simple/acme/", Response(200, b'<script src="/app.js"></script>', HTML), "refused", 1),
        ("/simple/acme/", Response(302, headers={"Location": "/simple/acme/"}), "limit", 11),
        ("/files/acme-2.0", Response(500), "unavailable", 4),
        ("/files/acme-2.0", Response(403), "refused", 1),
    ],
)
def test_what_stays_out_of_reach_has_its_kind(breaking, python_index, part, answer, kind, requests):
    def handle(request):
        if request.path == "/users/sign-in":
            return Response(200, b'<a href="/forgot-password">Help</a>', HTML)
        return answer if request.path.startswith(part) else python_index.handle(request)

    python_index.server.handler = handle
    result = breaking.review()
    assert kinds(result) - {"opaque"} == {kind}
    assert ("`credentials: [" in result.out) == (kind == "refused")
    assert sum(request.path.startswith(part) for request in python_index.server.requests) == requests


def test_offline_is_a_kind_of_its_own(breaking):
    assert kinds(breaking.review("--offline")) - {"opaque"} == {"offline"}


@pytest.mark.parametrize("member", ["ops/_ops.so", "ops/__init__.py"])
def test_a_member_that_cannot_be_fetched_is_unavailable(abibot, python_index, member):
    padding = random.Random(0).randbytes(2**18)
    files = {member: b"", "a.bin": padding} | acme.extension("ops", "old") | {"b.bin": padding}
    wheel = python_index.add("ops", "1.0", files)
    refuse = Response(503, headers={"Retry-After": "3600"})

    def handle(request):
        first_member = request.headers["Range"].startswith("bytes=0-") and len(python_index.server.requests) > 1
        return refuse if first_member else python_index.handle(request)

    python_index.server.handler = handle
    provider = python_index.add("acme", "2.0", acme.provider("new"))
    result = abibot("wheel", f"{python_index.server.url}/files/{wheel.name}", "--with", provider, "--format=json")
    [item] = result.json["unchecked"]
    assert item["kind"] == "unavailable"
    assert member.removeprefix("ops/") in item["what"]


class Sdk:
    """A repository behind git's HTTP protocol, whose header changes from `v1` to `v2`."""

    def __init__(self, abibot, folder, http_server):
        self.abibot = abibot
        self.repository = Repository(folder)
        for tag, header in ("v1", "int f(int);\n"), ("v2", "int f(long);\n"):
            self.repository.commit({"include/a.h": header}, tag)
        self.server = http_server(git_handler(folder))

    def compare(self, new):
        config = self.abibot.config({"libraries": {"sdk": {"git": f"{self.server.url}/sdk", "headers": ["include"]}}})
        return self.abibot("headers", "v1", new, "--library", "sdk", "--config", config)


@pytest.fixture
def sdk(abibot, tmp_path, http_server):
    return Sdk(abibot, tmp_path / "sdk", http_server)


def test_a_tag_that_moved_or_is_gone_is_noticed(sdk):
    for release, status in ("v1", 0), ("v2", 1):
        sdk.repository.git("tag", "--force", "nightly", release)
        assert sdk.compare("nightly").status == status
    sdk.repository.git("tag", "--delete", "nightly")
    assert "has no tag, branch or commit `nightly`" in sdk.compare("nightly").err
    assert all(request.headers["User-Agent"].startswith("git/") for request in sdk.server.requests)


def test_a_pack_that_breaks_off_is_fetched_again(sdk):
    git = sdk.server.handler
    sdk.server.handler = lambda request: cut(git(request), 50) if len(sdk.server.requests) % 2 else git(request)
    assert sdk.compare("v2").status == 1


def test_a_repository_that_is_not_shown_lacks_no_tag(sdk):
    sdk.server.handler = lambda _: Response(404)
    result = sdk.compare("v2")
    assert result.status == 3
    assert "`credentials: [" in result.err
