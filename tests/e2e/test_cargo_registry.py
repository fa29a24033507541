"""Crates from a sparse registry and from git, and the guards on every download."""

import hashlib
import json

import pytest
from support.crates import tarred
from support.example import MENDING, project_files
from support.git_server import git_handler
from support.server import Response, folder_handler

INDEX = "fe/rr/ferry-sys"


class Registry:
    def __init__(self, example, http_server):
        self.example = example
        self.folder = example.crates
        self.server = http_server(folder_handler(self.folder))
        self.serve_downloads_from(self.server.url)
        (self.folder / INDEX).parent.mkdir(parents=True)
        self.publish("1.4.0", self.crate("1.4.0"))

    def serve_downloads_from(self, url):
        (self.folder / "config.json").write_text(json.dumps({"dl": url + "/{crate}-{version}.crate"}))

    def crate(self, tag):
        return tarred({"ferry-sys/wrapper.cpp": self.example.sdk.git("show", f"{tag}:rust/wrapper.cpp")})

    def publish(self, version, archive, yanked=False):
        (self.folder / f"ferry-sys-{version}.crate").write_bytes(archive)
        entry = {"name": "ferry-sys", "vers": version, "cksum": hashlib.sha256(archive).hexdigest(), "yanked": yanked}
        with (self.folder / INDEX).open("a") as index:
            index.write(json.dumps(entry) + "\n")


@pytest.fixture
def crates(example, http_server):
    return Registry(example, http_server)


@pytest.fixture
def review(abibot, example, crates, refusing_url):
    def run(files, *options, env=None, **more):
        example.project.commit(files)
        settings = example.settings(stated_images=True) | more
        # No registry answers, so the statements of what the images ship count.
        settings["sources"] |= {"cargo": crates.server.url, "images": {"registry.example": refusing_url}}
        revisions = ["--repo", example.project.path, "--base", example.base, "--head", "HEAD"]
        return abibot("review", *revisions, "--config", abibot.config(settings), "--format=json", *options, env=env)

    return run


def requiring(requirement):
    return MENDING | {"Cargo.toml": MENDING["Cargo.toml"].replace('"=1.4.0"', requirement)}


def reasons(result):
    assert result.status == 3, result.out
    return " ".join(item["reason"] for item in result.json["unchecked"])


def test_the_published_crate_is_read_and_then_cached(review, crates):
    # No git tag has this version, so only the registry can supply it.
    crates.publish("1.5.0", crates.crate("v2.0.0"))
    for options in ([], ["--offline"]):
        [error] = review(project_files(crate="1.5.0"), *options).findings()
        assert "from the registry, checksum" in error["evidence"][0]
    assert [request.path for request in crates.server.requests].count("/ferry-sys-1.5.0.crate") == 1


def test_a_range_means_the_newest_release_that_is_not_yanked(review, crates):
    crates.publish("1.4.1", crates.crate("1.4.0"))
    crates.publish("1.5.0", crates.crate("v2.0.0"), yanked=True)
    result = review(requiring('"1.4"'))

    assert result.status == 0
    assert {pin["after"] for pin in result.json["pins"] if pin["kind"] == "crate"} == {"1.4.1"}


def test_a_lock_file_wins_over_a_range(review, crates):
    crates.publish("1.5.0", crates.crate("v2.0.0"))
    lock = (
        'version = 3\n[[package]]\nname = "ferry-sys"\nversion = "1.4.0"\nsource = "registry+https://index.example"\n'
        '[[package]]\nname = "harbour"\nversion = "0.3.0"\ndependencies = ["ferry-sys"]\n'
    )
    assert review(requiring('"1.4"')).status == 1
    assert review({"Cargo.lock": lock}).status == 0


def test_a_download_that_fails_its_checksum_is_unchecked_and_not_cached(review, crates):
    good = crates.crate("v2.0.0")
    crates.publish("2.0.0", good)
    download = crates.folder / "ferry-sys-2.0.0.crate"
    download.write_bytes(crates.crate("1.4.0"))
    assert f"but the index says {hashlib.sha256(good).hexdigest()}" in reasons(review(project_files(crate="2.0.0")))

    download.write_bytes(good)
    assert review({}).status == 1


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        (tarred({"ferry-sys/../../wrapper.cpp": ""}), "leaves"),
        (tarred({"ferry-sys/wrapper.cpp": "".join(map(str, range(9000)))})[:5000], "damaged"),
        (b"no archive", "damaged"),
    ],
    ids=["escaping path", "truncated", "no archive"],
)
def test_a_bad_archive_is_unchecked(review, crates, archive, cause):
    crates.publish("2.0.0", archive)
    assert cause in reasons(review(project_files(crate="2.0.0")))


def test_git_tags_stand_in_for_a_registry_that_fails(review, crates):
    crates.server.handler = lambda request: Response(503)
    result = review(project_files(crate="2.0.0"))
    [error] = result.findings()
    assert {item["kind"] for item in result.json["unchecked"]} == {"unavailable"}
    assert "stands in for the published" in error["evidence"][0] and "HTTP 503" in error["evidence"][0]


def test_a_redirect_reaches_only_allowed_hosts_and_carries_no_credential(review, crates, http_server):
    crates.publish("2.0.0", crates.crate("v2.0.0"))
    files = folder_handler(crates.folder)
    other = http_server(files)
    crates.server.handler = lambda request: (
        Response(302, headers={"Location": other.url + request.path}) if ".crate" in request.path else files(request)
    )
    login = {"credentials": [{"host": crates.server.host, "secret_env": "SECRET"}], "env": {"SECRET": "s3cret"}}

    refused = review(project_files(crate="2.0.0"), **login)
    assert f"{other.host} is not an allowed host" in reasons(refused)
    assert other.requests == []

    allowed = review({}, allow_hosts=[other.host], **login)
    assert allowed.status == 1
    assert {request.headers["Authorization"] for request in crates.server.requests} == {"Bearer s3cret"}
    assert {request.headers["Authorization"] for request in other.requests} == {None}
    assert "s3cret" not in refused.out + refused.err + allowed.out + allowed.err


def test_a_git_pin_is_fetched_only_from_an_allowed_host(review, example, http_server):
    upstream = http_server(git_handler(example.sdk.path))
    pinned = requiring(f'{{ git = "{upstream.url}/ferry", tag = "v2.0.0" }}')

    assert f"{upstream.host} is not an allowed host" in reasons(review(pinned))
    assert upstream.requests == []

    [error] = review({}, allow_hosts=[upstream.host]).findings()
    assert error["headline"] == "`ferry-sys v2.0.0` does not compile"
