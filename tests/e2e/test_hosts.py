"""Which hosts a review contacts.

The public hosts are addresses that are assigned to nobody. A proxy on loopback answers in their place.
"""

import ssl

import pytest
from support import acme
from support.python_index import Index
from support.server import Response

VENDOR, STORE = "[3000::1]", "[3000::2]"
SOUND = "acme==1.0\nkernels==0.3\n"
FROM_VENDOR = f"--extra-index-url https://{VENDOR}/simple\nacme==2.0\nkernels==0.3\n"
NAMES_VENDOR = {"requirements.txt": SOUND, "README.md": f"Wheels are at <https://{VENDOR}/simple>."}


@pytest.fixture
def vendor(wheel_project, python_index, tmp_path, http_server, certificate):
    """The only index that has acme 2.0. Its server is the proxy, and the review runs in a workflow."""
    python_index.add("acme", "1.0", acme.provider("old"))
    python_index.add("kernels", "0.3", acme.extension("kernels", "old"))
    index = Index(tmp_path / "vendor", http_server)
    index.add("acme", "2.0", acme.provider("new", "2.0"))
    index.server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    index.server.tls.load_cert_chain(certificate / "tls.crt", certificate / "tls.key")
    wheel_project.env = {
        "https_proxy": index.server.url,
        "SSL_CERT_FILE": str(certificate / "tls.crt"),
        "GITHUB_ACTIONS": "true",
    }
    return index


def finds_the_break(result):
    return [finding["rule"] for finding in result.findings()] == ["missing-symbol"]


def refusal(result):
    assert result.json["verdict"] == "incomplete"
    reasons = [item["reason"] for item in result.json["unchecked"] if item["kind"] == "refused"]
    assert reasons, result.json["unchecked"]
    return " ".join(reasons)


def test_a_host_that_the_base_names(wheel_project, vendor):
    wheel_project.change(NAMES_VENDOR, FROM_VENDOR)
    assert finds_the_break(wheel_project.review())

    vendor.server.tunnels.clear()
    wheel_project.settings["listed_hosts_only"] = True
    assert f'`allow_hosts: ["{VENDOR}"]`' in refusal(wheel_project.review())
    assert vendor.server.tunnels == []


def test_a_host_that_only_the_change_names_needs_consent(wheel_project, vendor):
    wheel_project.change(SOUND, NAMES_VENDOR | {"requirements.txt": FROM_VENDOR})
    assert "`/abibot recheck`" in refusal(wheel_project.review())
    assert vendor.server.tunnels == []

    del wheel_project.env["GITHUB_ACTIONS"]
    assert finds_the_break(wheel_project.review())


def test_a_proxy_that_refuses_is_no_failing_source(wheel_project, vendor):
    vendor.server.tls = None
    wheel_project.change(NAMES_VENDOR, FROM_VENDOR)
    assert "the proxy refuses" in refusal(wheel_project.review())


@pytest.mark.parametrize("by", ["redirect", "link"])
def test_an_allowed_host_sends_downloads_elsewhere_without_its_login(wheel_project, vendor, by):
    def handle(request):
        if by == "redirect" and request.headers["Host"] == VENDOR and request.path.startswith("/files/"):
            return Response(302, headers={"Location": f"https://{STORE}{request.target}"})
        response = vendor.handle(request)
        if by == "link" and request.path.startswith("/simple/"):
            response.body = response.body.replace(b"../..", f"https://{STORE}".encode())
        return response

    vendor.server.handler = handle
    wheel_project.settings["sources"]["python"].append(f"https://{VENDOR}/simple")
    wheel_project.settings["credentials"] = [{"host": VENDOR, "secret_env": "LOGIN"}]
    wheel_project.env["LOGIN"] = "token-of-the-vendor"
    wheel_project.change(SOUND, SOUND.replace("1.0", "2.0"))
    assert finds_the_break(wheel_project.review())
    seen = {(request.headers["Host"], request.headers["Authorization"]) for request in vendor.server.requests}
    assert seen == {(VENDOR, "Bearer token-of-the-vendor"), (STORE, None)}


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]"])
def test_neither_the_base_nor_consent_nor_a_redirect_opens_loopback(wheel_project, vendor, http_server, name):
    inner = http_server(lambda _: Response(404))
    url = f"https://{inner.host.replace('127.0.0.1', name)}/simple"
    vendor.server.handler = lambda _: Response(302, headers={"Location": url})
    del wheel_project.env["GITHUB_ACTIONS"]
    for text in FROM_VENDOR, FROM_VENDOR.replace(f"https://{VENDOR}/simple", url):
        wheel_project.change({"requirements.txt": SOUND, "README.md": url}, text)
        assert "no public address" in refusal(wheel_project.review())
    assert set(vendor.server.tunnels) == {f"{VENDOR}:443"}
    assert inner.requests == []
