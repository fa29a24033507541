"""`abibot match`: which releases fit, from each kind of source, and at what cost in bytes and memory."""

import json
import subprocess
import sys
import zipfile

import pytest
from support import acme
from support.program import PROGRAM, clean_environment
from support.python_index import Index
from support.server import Response

MB = 1 << 20


@pytest.fixture
def kernels(tmp_path, http_server):
    return Index(tmp_path / "consumer", http_server).add("kernels", "0.3", acme.extension("kernels", "old"))


@pytest.fixture
def match(wheel_project, kernels):
    def run(*options, against="acme", form="json"):
        return wheel_project.run("match", kernels, "--against", against, "--format", form, *options)

    return run


def fits(result):
    return {release["version"]: release["fits"] for release in result.json["releases"]}


def test_match_says_which_releases_fit(match, python_index):
    acme.add_releases(python_index)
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


def test_match_warns_of_a_layout_that_differs_from_the_oldest_fitting_release(match, python_index):
    python_index.add("acme", "1.0", acme.provider("old"))
    python_index.add("acme", "2.0", acme.provider("wide"))
    assert [(release["fits"], release["reason"]) for release in match().json["releases"]] == [
        (True, "all symbols resolve, but if it was built with 1.0, `acme::Options` has another layout"),
        (True, "all symbols resolve"),
    ]


def test_match_without_a_release_or_with_a_wrong_call(match, python_index):
    result = match()
    assert (result.status, result.json["releases"]) == (3, [])
    assert result.json["summary"] == f"There is no release of acme to try: it is not in {python_index.url}."
    for result in (match(against="acme=1"), match("--python", "three")):
        assert (result.status, result.out) == (2, "")


@pytest.mark.parametrize("kind", ["json", "no hashes", "no ranges", "links", "folder", "releases"])
def test_kinds_of_source(match, wheel_project, python_index, http_server, kind):
    wheels = acme.add_releases(python_index, filler=MB // 4)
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
    wheel_project.settings["allow_hosts"] = [python_index.server.host]
    assert fits(match()) == fits(match("--offline")) == {"2.0": False, "1.0": True}


def test_a_release_that_does_not_fit_costs_a_twentieth_of_its_bytes(match, wheel_project, python_index):
    _, new = acme.add_releases(python_index, filler=2 * MB)
    newer = python_index.add("acme", "2.1", acme.provider("new", "2.1", 2 * MB))
    assert fits(match(against="acme<2.1")) == {"2.0": False, "1.0": True}
    assert python_index.sent[new.name] <= new.stat().st_size / 20

    python_index.add("kernels", "0.3", acme.extension("kernels", "old"))
    wheel_project.change("acme==1.0\nkernels\n", "acme==2.0\nkernels\n")
    assert "`acme==1.0`" in wheel_project.review().json["findings"][0]["fix"]
    assert python_index.sent[newer.name] <= newer.stat().st_size / 20


def test_memory_on_a_member_of_two_gigabytes(wheel_project, python_index, kernels):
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
