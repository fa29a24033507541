"""How a review asks an index: side by side, and over few connections."""

import threading

from support import acme
from support.nginx import nginx
from support.server import free_port
from support.waiting import TIMEOUT

NAMES = [f"pure{i}" for i in range(20)]


def bump(project, index, requirements):
    acme.add_releases(index)
    index.add("kernels", "0.3", acme.extension("kernels", "old"), ["acme"])
    project.change(*(f"acme=={version}\nkernels\n{requirements}\n" for version in ("1.0", "2.0")))


def hold_pages_until_all_are_asked_for(index):
    """The event is set once the pages of all NAMES are being asked for at the same time."""
    waiting, together = set(), threading.Event()

    def handle(request):
        if request.path.startswith("/simple/pure"):
            waiting.add(request.path)
            if len(waiting) == len(NAMES):
                together.set()
            assert together.wait(TIMEOUT)
        return index.handle(request)

    index.server.handler = handle
    return together


def assert_breaks(project):
    assert [finding["rule"] for finding in project.review().findings()] == ["missing-symbol"]


def test_the_pages_of_a_packages_dependencies_are_asked_for_at_once(wheel_project, python_index):
    for name in NAMES:
        python_index.add(name, "1.0", tag="py3-none-any")
    python_index.add("top", "1.0", requires=NAMES, tag="py3-none-any")
    bump(wheel_project, python_index, "top")
    together = hold_pages_until_all_are_asked_for(python_index)
    assert_breaks(wheel_project)
    assert together.is_set()


def test_a_chain_of_dependencies_is_asked_for_at_once_the_second_time(wheel_project, python_index):
    for i, name in enumerate(NAMES):
        python_index.add(name, "1.0", requires=NAMES[i + 1 : i + 2], tag="py3-none-any")
    bump(wheel_project, python_index, NAMES[0])
    assert_breaks(wheel_project)
    together = hold_pages_until_all_are_asked_for(python_index)
    assert_breaks(wheel_project)
    assert together.is_set()


def test_small_requests_share_one_http2_connection(wheel_project, python_index, certificate, tmp_path):
    for name in NAMES:
        python_index.add(name, "1.0", tag="py3-none-any")
    bump(wheel_project, python_index, "\n".join(NAMES))
    port = free_port()
    site = f"""log_format short '$connection $server_protocol';
        server {{ listen 127.0.0.1:{port} ssl http2; access_log requests.log short;
          ssl_certificate {certificate}/tls.crt; ssl_certificate_key {certificate}/tls.key;
          location / {{ proxy_pass {python_index.server.url}; }} }}"""
    wheel_project.settings["sources"] = {"python": [f"https://127.0.0.1:{port}/simple"]}
    wheel_project.env["SSL_CERT_FILE"] = str(certificate / "tls.crt")
    with nginx(site, port, tmp_path):
        assert_breaks(wheel_project)
    requests = (tmp_path / "requests.log").read_text().splitlines()
    assert len(requests) > len(NAMES)
    assert [line.split()[1] for line in set(requests)] == ["HTTP/2.0"]
