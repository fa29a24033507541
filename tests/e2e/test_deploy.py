"""The files in deploy/ that run the service, each before its own ecosystem's checker."""

import http.client
import json
import os
import shutil
import socket
import ssl
from contextlib import closing

import yaml
from support.daemons import daemon
from support.nginx import nginx
from support.program import PROGRAM, ROOT
from support.serve import delivery_headers, push_payload
from support.server import free_port
from support.tools import cannot_run, require_tool, run
from support.waiting import TIMEOUT, wait_for

DEPLOY = ROOT / "deploy"


def replaced(text, replacements):
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, str(new))
    return text


def test_nginx_passes_deliveries_and_nothing_else(serve, certificate, tmp_path):
    service = serve("--offline", "--workers", 0)
    port = free_port()
    places = {"8443": f"127.0.0.1:{port}", ":8080": f":{service.port}", "/etc/abibot/tls": certificate}
    site = replaced((DEPLOY / "nginx/abibot.conf").read_text(), places)
    trust = ssl.create_default_context(cafile=certificate / "tls.crt")

    def status(method, path, body=None, headers=None):
        with closing(http.client.HTTPSConnection("127.0.0.1", port, context=trust, timeout=TIMEOUT)) as connection:
            connection.request(method, path, body, headers or {})
            return connection.getresponse().status

    with nginx(site, port, tmp_path), socket.create_connection(("127.0.0.1", port)) as silent:
        body = json.dumps(push_payload()).encode() + b" " * 2**21
        assert status("POST", "/webhook", body, delivery_headers("pull_request", body)) == 202
        chunked = iter([body[:10], body[10:]])
        assert status("POST", "/webhook", chunked, delivery_headers("pull_request", body)) == 202
        assert status("POST", "/webhook", headers={"Content-Length": str(25 * 2**20 + 1)}) == 413
        assert status("POST", "/webhook", body[:10], {"X-Long": "x" * 9000}) == 400
        assert status("GET", "/webhook") == 403
        assert status("GET", "/metrics") == 404
        silent.settimeout(TIMEOUT)
        assert silent.recv(1) == b""
    assert [line["message"] for line in service.log() if "delivery" in line] == ["delivery stored"] * 2


def test_systemd_accepts_the_unit_and_finds_it_hardened(tmp_path):
    analyze = require_tool("systemd-analyze")
    unit = tmp_path / "abibot.service"
    unit.write_text(replaced((DEPLOY / "systemd/abibot.service").read_text(), {"=abibot serve": f"={PROGRAM} serve"}))
    verified = run(analyze, "verify", "--man=no", "--recursive-errors=no", unit)
    assert (verified.returncode, verified.stderr) == (0, "")
    # An exposure of at most 1.5 in 10.
    rated = run(analyze, "security", "--offline=yes", "--threshold=15", unit)
    assert rated.returncode == 0, rated.stdout


def test_the_dockerfile_is_well_formed_and_not_for_root():
    linter = require_tool(os.path.join(os.environ.get("ABIBOT_NODE_MODULES", "node_modules"), ".bin/dockerfile-utils"))
    linted = run(linter, "lint", DEPLOY / "container/Dockerfile")
    assert (linted.returncode, linted.stdout) == (0, "")
    assert "\nUSER 10001:10001\n" in (DEPLOY / "container/Dockerfile").read_text()


def modern_compose(env):
    """The first docker-compose on PATH that is not version 1, which Debian 12 ships and which cannot read the file."""
    for folder in os.get_exec_path():
        if program := shutil.which("docker-compose", path=folder):
            # Some builds of later versions call themselves `dev`.
            version = run(program, "version", "--short", env=env)
            if version.returncode == 0 and not version.stdout.startswith("1."):
                return program
    cannot_run("docker-compose 2 or later is not installed; ./dev installs it where micromamba is present")


def test_compose_accepts_the_file_and_exposes_only_the_proxy(tmp_path):
    (tmp_path / "env").touch()
    home = {"HOME": str(tmp_path)}
    command = [modern_compose(home), "--env-file", tmp_path / "env", "-f", DEPLOY / "container/compose.yaml"]
    refused = run(*command, "config", env=home)
    assert refused.returncode != 0 and "ABIBOT_WEBHOOK_SECRET" in refused.stderr
    checked = run(*command, "config", env=home | {"ABIBOT_WEBHOOK_SECRET": "s"})
    assert (checked.returncode, checked.stderr) == (0, "")
    services = yaml.safe_load(checked.stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    build = services["abibot"]["build"]
    assert os.path.isfile(os.path.join(build["context"], build["dockerfile"]))
    assert os.path.isfile(services["proxy"]["volumes"][0]["source"])


def test_kubernetes_admits_the_manifests_as_restricted(certificate, tmp_path):
    store, peer, port = free_port(), free_port(), free_port()
    etcd = [require_tool("etcd"), "--data-dir", tmp_path / "etcd", "--unsafe-no-fsync"]
    etcd += [f"--{option}=http://127.0.0.1:{store}" for option in ("listen-client-urls", "advertise-client-urls")]
    etcd += [f"--{option}=http://127.0.0.1:{peer}" for option in ("listen-peer-urls", "initial-advertise-peer-urls")]
    etcd += [f"--initial-cluster=default=http://127.0.0.1:{peer}"]
    (tmp_path / "tokens").write_text("test,test,1,system:masters\n")
    settings = {
        "etcd-servers": f"http://127.0.0.1:{store}",
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "endpoint-reconciler-type": "none",
        "secure-port": port,
        "tls-cert-file": certificate / "tls.crt",
        "tls-private-key-file": certificate / "tls.key",
        "token-auth-file": tmp_path / "tokens",
        "service-account-issuer": "test",
        "service-account-key-file": certificate / "tls.crt",
        "service-account-signing-key-file": certificate / "tls.key",
        "service-cluster-ip-range": "10.0.0.0/24",
    }
    server = [require_tool("kube-apiserver"), *(f"--{name}={value}" for name, value in settings.items())]
    client = [require_tool("kubectl"), f"--server=https://127.0.0.1:{port}", "--token=test"]
    client += [f"--certificate-authority={certificate / 'tls.crt'}", "--warnings-as-errors"]
    home = {"HOME": str(tmp_path)}

    def kubectl(*arguments, **options):
        return run(*client, *arguments, env=home, **options)

    log = tmp_path / "api.log"
    with daemon(etcd, store, tmp_path / "etcd.log", env=home), daemon(server, port, log, env=home) as api:
        wait_for(lambda: api.poll() is not None or kubectl("get", "--raw=/readyz").returncode == 0, "the API server")
        assert api.poll() is None, log.read_text()
        applied = kubectl("apply", "--validate=strict", "-k", DEPLOY)
        assert (applied.returncode, applied.stderr) == (0, "")
        assert "deployment.apps/abibot created" in applied.stdout
        loosened = replaced(kubectl("kustomize", DEPLOY).stdout, {"runAsNonRoot: true": "runAsNonRoot: false"})
        assert "would violate PodSecurity" in kubectl("apply", "--dry-run=server", "-f-", input=loosened).stderr
