"""`abibot match`, the kinds of Python source, what is transferred, and wheels and indexes that are damaged."""

import json
import subprocess
import sys
import zipfile

import pytest
from support.files import zipped
from support.program import PROGRAM, clean_environment
from support.python_index import Index
from support.server import Response

MB = 1 << 20


@pytest.fixture
def kernels(tmp_path, http_server, acme):
    return Index(tmp_path / "consumer", http_server).add("kernels", "0.3", acme.extension("kernels", "old"))


@pytest.fixture
def match(wheel_project, kernels):
    def run(*options, against="acme", form="json"):
        return wheel_project.run("match", kernels, "--against", against, "--format", form, *options)

    return run


def fits(result):
    return {release["version"]: release["fits"] for release in result.json["releases"]}


def add_releases(index, acme, filler=0):
    return [index.add("acme", v, acme.provider(abi, v, filler)) for v, abi in (("1.0", "old"), ("2.0", "new"))]


def test_match_says_which_releases_fit(match, python_index, acme):
    add_releases(python_index, acme)
    python_index.add("acme", "0.9", {"acme/__init__.py": b""})
    python_index.add("acme", "1.0.post1", acme.provider("old", "1.0"))
    python_index.add("acme", "3.0rc1", acme.provider("new"))
    result = match()
    assert result.status == 0
    assert [(each["version"], each["fits"], each["reason"]) for each in result.json["releases"]] == [
        ("2.0", False, "`kernels/_ops.so` misses `acme::check`, whose parameter 4 is `unsigned int`, not `int`"),
        ("1.0.post1", True, "all symbols resolve"),
        ("1.0", True, "all symbols resolve (the same binaries as 1.0.post1)"),
        ("0.9", False, "`kernels/_ops.so` misses `libacme.so`"),
    ]
    for form in ("text", "markdown"):
        assert "kernels 0.3 fits acme 1.0.post1 and 1.0, so it was probably built" in match(form=form).out
    assert json.loads(match(form="sarif").out)["version"] == "2.1.0"

    result = match("--pre", against="ACME>=2")
    assert (result.status, fits(result)) == (1, {"3.0rc1": False, "2.0": False})
    assert result.json["summary"] == f"No release of acme in {python_index.url} fits kernels 0.3."


def test_match_without_a_release_or_with_a_wrong_call(match, python_index):
    result = match()
    assert (result.status, result.json["releases"]) == (3, [])
    assert result.json["summary"] == f"There is no release of acme to try: it is not in {python_index.url}."
    for result in (match(against="acme=1"), match("--python", "three")):
        assert (result.status, result.out) == (2, "")


@pytest.mark.parametrize("kind", ["json", "no hashes", "no ranges", "links", "folder", "releases"])
def test_kinds_of_source(match, wheel_project, python_index, http_server, acme, kind):
    wheels = add_releases(python_index, acme, filler=MB // 4)
    python_index.json = kind == "json"
    python_index.hashes = kind != "no hashes"
    python_index.ranges = kind != "no ranges"

    def releases(request):
        second = "page=2" in request.target
        asset = {"browser_download_url": f"{python_index.server.url}/files/{wheels[second].name}"}
        headers = {} if second else {"Link": '</repos/acme/acme/releases?page=2>; rel="next"'}
        return Response(200, json.dumps([{"assets": [asset]}]).encode(), headers)

    others = {
        "links": python_index.server.url + "/links/all/",
        "folder": python_index.folder,
        "releases": http_server(releases).url + "/repos/acme/acme/releases",
    }
    wheel_project.settings["sources"]["python"] = [others.get(kind, python_index.url)]
    assert fits(match()) == fits(match("--offline")) == {"2.0": False, "1.0": True}


def test_a_release_that_does_not_fit_costs_a_twentieth_of_its_bytes(match, wheel_project, python_index, acme):
    _, new = add_releases(python_index, acme, filler=2 * MB)
    newer = python_index.add("acme", "2.1", acme.provider("new", "2.1", 2 * MB))
    assert fits(match(against="acme<2.1")) == {"2.0": False, "1.0": True}
    assert python_index.sent[new.name] <= new.stat().st_size / 20

    python_index.add("kernels", "0.3", acme.extension("kernels", "old"))
    wheel_project.change("acme==1.0\nkernels\n", "acme==2.0\nkernels\n")
    assert "`acme==1.0`" in wheel_project.review().json["findings"][0]["fix"]
    assert python_index.sent[newer.name] <= newer.stat().st_size / 20


def test_memory_on_a_member_of_two_gigabytes(wheel_project, python_index, kernels, acme):
    files = acme.provider("old")
    library = files.pop("acme/lib/libacme.so")
    path = python_index.add("acme", "1.0", files)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as wheel:
        with wheel.open("acme/lib/libacme.so", "w", force_zip64=True) as member:
            member.write(library)
            for block in range(128):
                member.write(bytes(16 * MB) if block else b"\x01" * 16 * MB)
    python_index.list(path)
    abibot = wheel_project.abibot
    command = [PROGRAM, "match", kernels, "--against", "acme", "--config", abibot.config(wheel_project.settings)]
    # A small program in between, since a child starts with the peak of the process that forked it.
    watcher = "import os, sys; _, status, used = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0); "
    watcher += "print(status, used.ru_maxrss)"
    output = subprocess.check_output(
        [sys.executable, "-c", watcher, *command], env=clean_environment(abibot.home), text=True
    )
    status, kilobytes = map(int, output.split()[-2:])
    assert status == 0, output
    assert kilobytes < 256 * 1024


def flip_library(index, path):
    with zipfile.ZipFile(path) as wheel:
        member = wheel.getinfo("acme/lib/libacme.so")
    data = bytearray(path.read_bytes())
    at = data.rindex(member.CRC.to_bytes(4, "little"))
    data[at] ^= 1
    path.write_bytes(data)


def truncate_wheel(index, path):
    path.write_bytes(path.read_bytes()[:-100])


def rewrite(path, change):
    with zipfile.ZipFile(path) as wheel:
        files = {name: wheel.read(name) for name in wheel.namelist()}
    path.write_bytes(zipped(files | change(files)))


def truncate_library(index, path):
    rewrite(path, lambda files: {"acme/lib/libacme.so": files["acme/lib/libacme.so"][:2000]})


def escape(index, path):
    rewrite(path, lambda files: {"acme/include/../../../escaped.h": b"int x;"})


def wrong_hash(index, path):
    index.ranges = False
    path.write_bytes(path.read_bytes() + b"\0")


def answering(prefix, response):
    def damage(index, path):
        index.server.handler = lambda request: response if request.path.startswith(prefix) else index.handle(request)

    return damage


def breaking_off(index, path):
    """The connection ends in the middle of each long range."""

    def handle(request):
        response = index.handle(request)
        if "acme-1.1" in request.path and len(response.body) > 1000:
            response.headers |= {"Content-Length": str(len(response.body)), "Connection": "close"}
            response.body = response.body[:500]
        return response

    index.server.handler = handle


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (flip_library, "its CRC does not match"),
        (truncate_wheel, "truncated or no zip archive"),
        (truncate_library, "truncated ELF file"),
        (escape, "lies outside the archive's root"),
        (wrong_hash, "not the declared sha256:"),
        (breaking_off, "acme-1.1"),
        (answering("/files/acme-1.1", Response(404)), "404"),
        (answering("/files/acme-1.1", Response(200, b"<html>Sign in</html>")), "not the declared sha256:"),
        (answering("/simple/acme", Response(401)), "401"),
        (answering("/simple/acme", Response(200, b'{"files": [')), "malformed JSON"),
    ],
)
def test_damage_is_unchecked_and_stays_out_of_the_cache(wheel_project, python_index, acme, tmp_path, damage, cause):
    python_index.add("acme", "1.0", acme.provider("old"))
    python_index.add("kernels", "0.3", acme.extension("kernels", "old"))
    path = python_index.add("acme", "1.1", acme.provider("old", "1.1", MB // 4))
    intact = path.read_bytes()
    damage(python_index, path)
    # Of a wheel that is read by range, only a change of the declared hash tells that its directory is another.
    if damage in (flip_library, truncate_library):
        python_index.list(path)
    wheel_project.change("acme==1.0\nkernels==0.3\n", "acme==1.1\nkernels==0.3\n")
    result = wheel_project.review()
    assert (result.status, result.json["findings"]) == (3, [])
    assert any(cause in item["reason"] for item in result.json["unchecked"]), result.json["unchecked"]
    assert not list(tmp_path.rglob("escaped.h"))

    path.write_bytes(intact)
    python_index.list(path)
    python_index.server.handler = python_index.handle
    assert wheel_project.review().json["verdict"] == "ok"


def test_a_hash_that_the_pin_does_not_list(wheel_project, python_index, acme):
    add_releases(python_index, acme)
    wheel_project.change("acme==2.0\n", f"acme==1.0 --hash=sha256:{'0' * 64}\n")
    [item] = wheel_project.review().json["unchecked"]
    assert item["what"] == "the wheel `acme 1.0`"
    assert item["reason"].endswith("which `requirements.txt:1` does not list")


def test_index_options_and_direct_urls_of_a_requirements_file(wheel_project, python_index, tmp_path, http_server, acme):
    other = Index(tmp_path / "other", http_server)
    _, new = add_releases(other, acme)
    python_index.add("kernels", "0.3", acme.extension("kernels", "old"))
    for text in (
        f"--extra-index-url {other.url}\nacme==2.0\n",
        f"--find-links {other.server.url}/links/all/\nacme==2.0\n",
        f"acme @ {other.server.url}/files/{new.name}\n",
    ):
        wheel_project.change("# none\n", text + "kernels==0.3\n")
        if "allow_hosts" not in wheel_project.settings:
            assert wheel_project.review().json["verdict"] == "incomplete"
            assert not other.server.requests
            wheel_project.settings["allow_hosts"] = [other.server.host]
        assert [finding["rule"] for finding in wheel_project.review().json["findings"]] == ["missing-symbol"]

    wheel_project.change("# none\n", f"--find-links {other.folder}\nacme==2.0\n")
    assert "may not name a local path" in wheel_project.review().json["unchecked"][0]["reason"]
