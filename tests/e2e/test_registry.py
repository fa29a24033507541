"""The registry client, seen through `abibot wheel FILE --with docker://IMAGE`."""

import base64
import functools
import json
import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import jwt
import pytest
from support.elf import library_bytes
from support.files import write_files
from support.registry import serve_registry
from support.server import Response
from support.tools import output_of, require_tool

LIBRARY = "usr/lib/libcore.so.1"
LOGIN = base64.b64encode(b"user:secret").decode()
# The bcrypt hash of `secret`.
HTPASSWD = "user:$2b$04$X.GlKvGg06Zc5WSMEM.VheutdDo8tkdwpaMHLASpxnNpAj1MFoTIm"


@pytest.fixture(scope="module")
def consumer(registry):
    """A library that `app:1` serves and `app:2` does not. `app:2` has the layer of `app:1` below its own."""
    old = library_bytes("libcore.so.1", "int work(int) { return 1; }")
    new = library_bytes("libcore.so.1", "int work(long) { return 1; }")
    registry.push(registry.build("old", {LIBRARY: old, "lib": Path("usr/lib")}), "app:1")
    registry.push(registry.build("new", {LIBRARY: new}, base="old"), "app:2")
    source = "int work(int); int use() { return work(1); }"
    write_files(registry.folder, {"libcore.so": old, "libuse.so": library_bytes("libuse.so", source, links=old)})
    return registry.folder / "libuse.so"


@pytest.fixture
def check(abibot, registry, consumer):
    """The report for the consumer on an image. `mirror` serves registry.example and Docker Hub."""

    def run(image="registry.example/app:1", *options, mirror=registry.url, env=None, **settings):
        config = abibot.config({"sources": {"images": {"registry.example": mirror, "docker.io": mirror}}} | settings)
        arguments = ["wheel", consumer, "--with", f"docker://{image}", "--format=json", "--config", config, *options]
        return abibot(*arguments, env=env).json

    return run


def rules(report):
    assert not report.get("unchecked")
    return [finding["rule"] for finding in report["findings"]]


def cause(report):
    assert (report["verdict"], report["findings"]) == ("incomplete", [])
    return report["unchecked"][0]["reason"]


def blobs_asked(server):
    return [request.path.rpartition("/")[2] for request in server.requests if "/blobs/" in request.path]


def docker_config(abibot, settings):
    write_files(abibot.home, {".docker/config.json": json.dumps(settings)})


def test_an_image_is_a_provider_and_the_report_names_its_digest(check, registry):
    good = check(f"{registry.host}/app:1")
    assert rules(good) == []
    assert registry.digest("app:1") in json.dumps(good)
    [finding] = check(f"registry.example/app@{registry.digest('app:2')}")["findings"]
    assert (finding["rule"], finding["symbol"], finding["provided"]) == ("missing-symbol", "_Z4worki", "_Z4workl")


def test_a_library_off_the_path_is_named_with_its_folder(check, registry):
    library = (registry.folder / "libcore.so").read_bytes()
    registry.push(registry.build("off", {"usr/local/core-1/lib64/libcore.so.1": library}), "app:off")
    [finding] = check("registry.example/app:off")["findings"]
    assert "`/usr/local/core-1/lib64`, which is not on the loader's path" in finding["message"]
    assert "LD_LIBRARY_PATH" in finding["fix"]
    registry.push(registry.build("on", {}, base="off", env="LD_LIBRARY_PATH=/usr/local/core-1/lib64"), "app:on")
    assert rules(check("registry.example/app:on")) == []


@pytest.mark.parametrize("deletion", [["--whiteout", f"/{LIBRARY}"], ["--opaque", "EMPTY", "/usr"]])
def test_what_a_later_layer_deletes_is_gone(check, registry, tmp_path, deletion):
    (tmp_path / "empty").mkdir()
    registry.umoci("tag", "old", "less")
    registry.umoci("insert", "less", *[tmp_path / "empty" if word == "EMPTY" else word for word in deletion])
    registry.push("less", "app:less")
    assert rules(check("registry.example/app:less")) == ["missing-library"]


def test_zstd_layers_docker_manifests_and_short_names(check, registry):
    registry.push("new", "library/short:latest", "--format=v2s2")
    assert rules(check("short")) == ["missing-symbol"]
    registry.build("fresh", {"usr/lib/libcore.so.1": (registry.folder / "libcore.so").read_bytes(), "fresh": ""})
    registry.push("fresh", "team/zstd:1", "--dest-compress-format=zstd")
    assert registry.layers("team/zstd:1")[0]["mediaType"].endswith("+zstd")
    assert rules(check("team/zstd:1")) == []


def test_an_index_leads_to_the_platforms_image(check, registry):
    registry.push(registry.build("arm", {}, base="new", machine="arm64"), "app:arm")
    registry.push_index("app:both", {"arm64": "app:arm", "amd64": "app:1"})
    registry.push_index("app:nested", {"": "app:both"})
    registry.push_index("app:foreign", {"arm64": "app:arm"})
    report = check("registry.example/app:nested")
    assert rules(report) == []
    assert registry.digest("app:nested") in json.dumps(report)
    for tag in ("arm", "foreign"):
        assert cause(check(f"registry.example/app:{tag}")) == "it has no image for linux/amd64, only linux/arm64"
    for _ in range(3):
        registry.push_index("app:nested", {"": "app:nested"})
    assert cause(check("registry.example/app:nested")) == "its indexes nest deeper than the limit of 4"


def test_a_layer_is_read_once_and_a_moved_tag_is_noticed(check, registry, http_server):
    front = http_server(registry.forward)
    registry.push("old", "app:moving")
    assert rules(check("registry.example/app:moving", mirror=front.url)) == []
    registry.push("new", "app:moving")
    assert rules(check("registry.example/app:moving", mirror=front.url)) == ["missing-symbol"]
    assert [blobs_asked(front).count(layer["digest"]) for layer in registry.layers("app:2")] == [1, 1]

    front.requests.clear()
    assert rules(check("registry.example/app:moving", mirror=front.url)) == ["missing-symbol"]
    assert rules(check("registry.example/app:moving", "--offline", mirror=front.url)) == ["missing-symbol"]
    assert [request.method for request in front.requests] == ["HEAD"]
    assert cause(check("registry.example/app:2", "--offline", mirror=front.url)) == "offline and not in the cache"


def test_a_password_from_dockers_config_a_helper_or_the_configuration(abibot, check, registry):
    write_files(registry.folder, {"htpasswd": HTPASSWD})
    with serve_registry(registry.folder, {"htpasswd": {"realm": "r", "path": f"{registry.folder}/htpasswd"}}) as host:
        image = f"{host}/app:1"
        mend = f'the operator can give a login with `credentials: [{{host: "{host}", secret_env: NAME}}]`'
        assert cause(check(image)) == f"{host} wants a login for app, or has no such repository (HTTP 401); {mend}"
        docker_config(abibot, {"auths": {host: {"username": "user", "password": "wrong"}}})
        assert cause(check(image)) == f"{host} refused the login for app (HTTP 401); {mend}"
        docker_config(abibot, {"auths": {host: {"auth": "not base64"}}})
        assert cause(check(image)).endswith(f"the login for {host} is malformed; run `docker login` again")
        login = {"host": host, "username": "user", "secret_env": "PASSWORD"}
        assert rules(check(image, credentials=[login], env={"PASSWORD": "secret"})) == []
        docker_config(abibot, {"auths": {f"http://{host}/v1/": {"auth": LOGIN}}})
        assert rules(check(image)) == []

        helper = abibot.home / "docker-credential-test"
        helper.write_text(f"""#!/bin/sh\n[ "$(cat)" = {host} ] && echo '{{"Username": "user", "Secret": "secret"}}'""")
        helper.chmod(0o755)
        docker_config(abibot, {"credHelpers": {host: "test"}})
        assert rules(check(image, env={"PATH": f"{abibot.home}:/usr/bin"})) == []


def test_tokens_with_and_without_a_login(abibot, check, registry, http_server, certificate):
    key, public = certificate / "tls.key", certificate / "tls.crt"
    registry.push("old", "private:1")

    def issue(request):
        query = parse_qs(request.body.decode() or urlsplit(request.target).query)
        name = query["scope"][0].split(":")[1]
        known = request.headers["Authorization"] == f"Basic {LOGIN}" or query.get("refresh_token") == ["refresh"]
        access = [{"type": "repository", "name": name, "actions": ["pull"]}] if known or name == "app" else []
        claims = {"iss": "test", "aud": query["service"][0], "exp": int(time.time()) + 3600, "access": access}
        chain = {"x5c": ["".join(public.read_text().splitlines()[1:-1])]}
        token = jwt.encode(claims, key.read_text(), "ES256", chain)
        return Response(200, json.dumps({"access_token" if known else "token": token}).encode())

    issuer = http_server(issue)
    auth = {"realm": f"{issuer.url}/token", "service": "a, b", "issuer": "test", "rootcertbundle": str(public)}
    with serve_registry(registry.folder, {"token": auth}) as host:
        assert f'`allow_hosts: ["{issuer.host}"]`' in cause(check(f"{host}/app:1"))
        check = functools.partial(check, allow_hosts=[issuer.host])
        assert rules(check(f"{host}/app:1")) == []
        assert len(issuer.requests) == 1
        assert "wants a login for private" in cause(check(f"{host}/private:1"))

        docker_config(abibot, {"auths": {host: {"auth": LOGIN}}})
        assert f"wants its login sent to {issuer.host}" in cause(check(f"{host}/private:1"))
        assert not any(request.headers["Authorization"] for request in issuer.requests)
        for login in ({"auth": LOGIN}, {"identitytoken": "refresh"}):
            docker_config(abibot, {"auths": {host: login, issuer.host: login}})
            assert rules(check(f"{host}/private:1")) == []


def test_an_expired_token_is_renewed_and_follows_no_redirect(check, registry, http_server):
    store = http_server(registry.forward)
    valid = set()

    def handle(request):
        if request.path == "/token":
            valid.add(token := str(len(front.requests)))
            return Response(200, json.dumps({"token": token}).encode())
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in valid:
            return Response(401, headers={"WWW-Authenticate": f'Bearer realm="{front.url}/token"'})
        valid.remove(token)
        moved = Response(307, headers={"Location": store.url + request.target})
        return moved if "/blobs/" in request.path else registry.forward(request)

    front = http_server(handle)
    assert rules(check(mirror=front.url, allow_hosts=[store.host])) == []
    assert [request.headers["Authorization"] for request in store.requests] == [None, None]


@pytest.mark.parametrize("ranges", [True, False])
def test_a_download_that_breaks_is_resumed(check, registry, http_server, ranges):
    layer = registry.layers("app:1")[0]["digest"]

    def handle(request):
        if not ranges:
            del request.headers["Range"]
        response = registry.forward(request)
        if blobs_asked(front).count(layer) == 1 and request.path.endswith(layer):
            return Response(200, response.body[:500], response.headers | {"Connection": "close"})
        return response

    front = http_server(handle)
    assert rules(check(mirror=front.url)) == []
    assert blobs_asked(front).count(layer) == 2


def test_a_token_that_expires_during_a_download(check, registry, http_server):
    layer = registry.layers("app:1")[0]["digest"]

    def handle(request):
        if request.path == "/token":
            return Response(200, b'{"token": "new"}')
        asked = blobs_asked(front).count(layer) if request.path.endswith(layer) else 0
        if asked == 2:
            return Response(401, headers={"WWW-Authenticate": f'Bearer realm="{front.url}/token"'})
        response = registry.forward(request)
        return (
            Response(200, response.body[:500], response.headers | {"Connection": "close"}) if asked == 1 else response
        )

    front = http_server(handle)
    assert rules(check(mirror=front.url)) == []
    assert front.requests[-1].headers["Range"].startswith("bytes=500-")


def with_body(change):
    return lambda response: Response(
        200, change(response.body), {name: text for name, text in response.headers.items() if name != "Content-Length"}
    )


FAULTS = {
    "rate limit": (
        "/manifests/",
        lambda _: Response(429, headers={"Retry-After": "90"}),
        "is reached (HTTP 429); try again in 90 s",
    ),
    "failing server": ("/manifests/", lambda _: Response(503), "the server failed (HTTP 503)"),
    "web page": ("/manifests/", lambda _: Response(200, b"<html>"), "is a web page, as for signing in"),
    "huge manifest": ("/manifests/", with_body(lambda body: body + b" " * (16 << 20)), "limit of 16777216 bytes"),
    "changed manifest": ("/manifests/", with_body(lambda body: body + b" "), "does not match its digest"),
    "lost layer": ("LAYER", lambda _: Response(404), "has no such blob in app"),
    "short layer": ("LAYER", with_body(lambda body: body[:-9]), "it ends after"),
    "long layer": ("LAYER", with_body(lambda body: body + b" "), "is broken: it is longer than"),
    # Bytes 4 to 7 of a gzip stream are a time, which only the digest covers.
    "changed layer": ("LAYER", with_body(lambda body: body[:4] + b"time" + body[8:]), "do not match its digest"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_unchecked_with_its_cause_and_is_not_cached(check, registry, http_server, fault):
    part, spoil, expected = FAULTS[fault]
    part = part.replace("LAYER", registry.layers("app:1")[0]["digest"])
    front = http_server(
        lambda request: spoil(registry.forward(request)) if part in request.path else registry.forward(request)
    )
    assert expected in cause(check(mirror=front.url))
    front.handler = registry.forward
    assert rules(check(mirror=front.url)) == []


def test_an_unknown_tag_and_a_layer_that_is_no_archive(check, registry, tmp_path):
    assert cause(check("registry.example/app:none")) == f"{registry.host} has no tag none in app"
    assert "and shows no such repository" in cause(check("registry.example/hidden:1"))
    (tmp_path / "layer").write_bytes(b"no archive" * 100)
    registry.umoci("tag", "old", "junk")
    output_of(require_tool("umoci"), "raw", "add-layer", "--image", f"{registry.layout}:junk", tmp_path / "layer")
    registry.push("junk", "app:junk")
    layer = registry.layers("app:junk")[1]["digest"]
    assert cause(check("registry.example/app:junk")).startswith(f"layer {layer} is broken: it is not a valid tar")
