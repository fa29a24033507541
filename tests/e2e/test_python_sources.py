"""Reviews with damaged wheels and indexes, and with the sources that a requirements file names."""

import zipfile

import pytest
from support import acme
from support.files import zipped
from support.python_index import Index
from support.server import Response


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
        (answering("/files/acme-1.1", Response(200, b"<html>Sign in</html>")), "is a web page"),
        (answering("/simple/acme", Response(401)), "401"),
        (answering("/simple/acme", Response(200, b'{"files": [')), "malformed JSON"),
    ],
)
def test_damage_is_unchecked_and_stays_out_of_the_cache(wheel_project, python_index, tmp_path, damage, cause):
    python_index.add("acme", "1.0", acme.provider("old"))
    python_index.add("kernels", "0.3", acme.extension("kernels", "old"))
    path = python_index.add("acme", "1.1", acme.provider("old", "1.1", 2**18))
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


def test_a_hash_that_the_pin_does_not_list(wheel_project, python_index):
    acme.add_releases(python_index)
    wheel_project.change("acme==2.0\n", f"acme==1.0 --hash=sha256:{'0' * 64}\n")
    [item] = wheel_project.review().json["unchecked"]
    assert item["what"] == "the wheel `acme 1.0`"
    assert item["reason"].endswith("which `requirements.txt:1` does not list")


def test_index_options_and_direct_urls_of_a_requirements_file(wheel_project, python_index, tmp_path, http_server):
    other = Index(tmp_path / "other", http_server)
    _, new = acme.add_releases(other)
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

    wheel_project.change("# none\n", "--index-url ${INDEX}\nacme==2.0\n")
    assert "only known during the build" in wheel_project.review().json["unchecked"][0]["reason"]
