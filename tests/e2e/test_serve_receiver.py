"""What `abibot serve` answers, logs and counts. No worker runs."""

import json
import os
import resource
import shutil
import signal
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlencode

import pytest
from prometheus_client.parser import text_string_to_metric_families
from support.daemons import as_server_user, daemon, server_folder, server_user
from support.program import PROGRAM, clean_environment
from support.serve import SECRET, delivery_headers, peak_memory, push_payload, request
from support.server import free_port
from support.tools import run
from support.waiting import TIMEOUT

LIMIT = 25 * 2**20
PUSH = json.dumps(push_payload()).encode()


@pytest.fixture
def receiver(serve):
    return serve("--offline", "--workers", 0)


def post(service, body, headers):
    return request(service.port, "POST", "/webhook", body, {k: v for k, v in headers.items() if v is not None})


def test_stores_a_delivery_once_and_remembers_it_after_a_kill(receiver):
    assert receiver.deliver("pull_request", PUSH, "d1") == (202, "stored: review job for owner/demo#1\n")
    receiver.kill()
    receiver.start()
    assert receiver.deliver("pull_request", PUSH, "d1") == (200, "repeated: review job for owner/demo#1\n")
    assert [line["message"] for line in receiver.log(delivery="d1")] == ["delivery stored", "delivery repeated"]
    assert receiver.state.stat().st_mode & 0o777 == 0o700


def test_takes_each_form_that_a_forge_sends(receiver):
    signature = delivery_headers("", PUSH)["X-Hub-Signature-256"]
    gitea = {"X-Gitea-Event": "pull_request", "X-Gitea-Delivery": "g1", "X-Gitea-Signature": signature[7:]}
    assert post(receiver, PUSH, gitea)[0] == 202
    assert post(receiver, PUSH, {"x-github-event": "pull_request", "x-hub-signature-256": signature.upper()})[0] == 202
    # Without an id, the same body is the same delivery.
    assert post(receiver, PUSH, {"X-GitHub-Event": "pull_request", "X-Hub-Signature-256": signature})[0] == 200
    pretty = json.dumps(push_payload() | {"title": "naïve + 100%"}, indent=2, ensure_ascii=False)
    for body in (urlencode({"payload": pretty}), "\ufeff" + pretty.replace("\n", "\r\n")):
        assert receiver.deliver("pull_request", body.encode())[0] == 202


def test_checks_githubs_own_example_of_a_signature(serve):
    service = serve("--offline", "--workers", 0, env={"ABIBOT_WEBHOOK_SECRET": "It's a Secret to Everybody"})
    signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    headers = {"X-GitHub-Event": "star", "X-Hub-Signature-256": signature}
    assert post(service, b"Hello, World!", headers) == (200, "ignored: this event calls for no work\n")
    assert post(service, b"Hello, World?", headers)[0] == 401


def test_says_why_it_refuses_and_stores_nothing(receiver):
    wrong = "unauthorized: the signature does not match: the webhook's secret is not ABIBOT_WEBHOOK_SECRET"
    unsigned = "unauthorized: there is no X-Hub-Signature-256 header: give the webhook a secret"
    malformed = "malformed: malformed pull_request payload: "
    cases = [
        (PUSH, delivery_headers("pull_request", PUSH, "d1", secret="other"), 401, wrong),
        (PUSH, {"X-Hub-Signature-256": "sha256="}, 401, wrong),
        (PUSH, {"X-Hub-Signature-256": None}, 401, unsigned),
        (PUSH, {"X-GitHub-Event": None}, 400, "malformed: there is no X-GitHub-Event header"),
        (b"", {}, 400, malformed + "it is not a JSON object"),
        (PUSH[:-1], {}, 400, malformed + "it is not a JSON object"),
        (b"[" * 10**5 + b"]" * 10**5, {}, 400, malformed + "it is not a JSON object"),
        (b'{"action": "opened"}', {}, 400, malformed + "it names no pull request"),
        (PUSH.replace(b"owner/demo", b"../../x"), {}, 400, malformed),
        (b"\xff", {"X-GitHub-Event": "push"}, 400, "malformed: malformed push payload: it is not a JSON object"),
        (PUSH.replace(b"owner/demo", b"../../x"), {"X-GitHub-Event": "ping"}, 400, "malformed: malformed ping payload"),
    ]
    for body, headers, status, text in cases:
        answer = post(receiver, body, delivery_headers("pull_request", body, "d1") | headers)
        assert (answer[0], answer[1][: len(text)]) == (status, text)
    assert receiver.metrics()["abibot_jobs_waiting"] == 0
    assert len(receiver.log(level="warning", delivery="d1")) == len(cases)
    assert receiver.deliver("pull_request", PUSH, "d1")[0] == 202
    assert receiver.get("/webhook") == (405, "use POST\n")
    assert receiver.get("/") == (404, "not found: deliveries go to /webhook\n")


def send_without_end(port, header, piece):
    """Sends up to 200 MiB of body, and returns the answer's status."""
    with socket.create_connection(("127.0.0.1", port), TIMEOUT) as connection:
        connection.sendall(f"POST /webhook HTTP/1.1\r\nHost: abibot\r\n{header}\r\n\r\n".encode())
        try:
            for _ in range(200):
                connection.sendall(piece)
        except ConnectionError:
            pass
        return int(connection.recv(100).split()[1])


def test_refuses_a_body_past_the_limit_without_keeping_it(receiver):
    mebibyte = b" " * 2**20
    before = peak_memory(receiver)
    assert send_without_end(receiver.port, f"Content-Length: {LIMIT + 1}", mebibyte) == 413
    assert send_without_end(receiver.port, f"Content-Length: {2**40}", mebibyte) == 413
    assert send_without_end(receiver.port, "Transfer-Encoding: chunked", b"100000\r\n" + mebibyte + b"\r\n") == 411
    assert peak_memory(receiver) - before < 100 * 2**20
    assert receiver.log(status=413)[0]["detail"] == "the body is larger than the limit of 25 MiB"
    assert receiver.deliver("star", b" " * LIMIT)[0] == 200
    assert receiver.deliver("pull_request", b'{"repository":' + b"[" * 300_000 + b"]" * 300_000 + b"}")[0] in (200, 400)


def test_a_client_that_stalls_or_leaves_holds_up_nothing(receiver):
    head = b"POST /webhook HTTP/1.1\r\nHost: abibot\r\nContent-Length: 100\r\n\r\n{"
    clients = [socket.create_connection(("127.0.0.1", receiver.port)) for _ in range(100)]
    for number, client in enumerate(clients):
        client.sendall(head[:number])
    for client in clients[::2]:
        client.close()
    assert receiver.deliver("pull_request", PUSH)[0] == 202
    assert receiver.stop() == 0
    for client in clients:
        client.close()


def test_metrics_are_what_prometheus_reads(receiver):
    for delivery, secret in (("d1", SECRET), ("d1", SECRET), ("d2", "other")):
        receiver.deliver("pull_request", PUSH, delivery, secret)
    families = {family.name: family for family in text_string_to_metric_families(receiver.get("/metrics")[1])}
    counts = {sample.labels["result"]: sample.value for sample in families["abibot_deliveries"].samples}
    assert {result: count for result, count in counts.items() if count} == dict(stored=1, repeated=1, unauthorized=1)
    assert families["abibot_delivery_duration_seconds"].samples[-1].value == 3
    assert families["abibot_store_up"].samples[0].value == 1
    assert all(family.documentation and family.type != "unknown" for family in families.values())


def assert_outage_costs_no_acknowledged_job(service, begin, end):
    assert service.deliver("pull_request", push_payload(1), "d1")[0] == 202
    begin()
    assert service.deliver("pull_request", push_payload(2), "d2") == (503, "the job could not be stored\n")
    assert service.get("/readyz") == (503, "the job store cannot be written\n")
    assert service.get("/healthz") == (200, "ok\n")
    end()
    assert service.get("/readyz") == (200, "ready\n")
    assert service.deliver("pull_request", push_payload(1), "d1")[0] == 200
    assert service.deliver("pull_request", push_payload(2), "d2")[0] == 202


def test_acknowledges_nothing_while_the_disk_takes_no_write(receiver):
    def limit(size):
        resource.prlimit(receiver.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    assert_outage_costs_no_acknowledged_job(receiver, lambda: limit(0), lambda: limit(resource.RLIM_INFINITY))


def test_probes_of_a_hung_store_leave_threads_for_other_requests(receiver):
    with ThreadPoolExecutor(8) as pool, closing(sqlite3.connect(receiver.state / "jobs.sqlite", TIMEOUT)) as store:
        store.execute("BEGIN IMMEDIATE")
        probes = [pool.submit(receiver.get, "/readyz") for _ in range(8)]
        receiver.wait_for_log("not ready", 6, detail="earlier calls still wait for the job store")
        assert receiver.get("/healthz") == (200, "ok\n")

    assert [probe.result()[0] for probe in probes].count(503) >= 6
    assert receiver.get("/readyz") == (200, "ready\n")


def test_outlives_a_crash_of_postgresql(serve, postgresql):
    url = postgresql.create_database().replace("abibot@", "abibot:hunter2@")
    service = serve("--offline", "--workers", 0, env={"ABIBOT_DATABASE_URL": url})
    assert_outage_costs_no_acknowledged_job(service, postgresql.stop, postgresql.start)
    assert "postgresql://" in service.log("delivery failed", delivery="d2")[0]["detail"]
    assert "hunter2" not in service.log_file.read_text()


def test_stops_cleanly_while_clients_connect(serve):
    def connect_until_refused(port):
        for _ in range(2000):
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) != 0:
                    return

    for _ in range(12):
        # glibc then overwrites what is freed, so that a late use of the listener crashes.
        service = serve("--offline", "--workers", 0, env={"MALLOC_PERTURB_": "165"})
        with ThreadPoolExecutor(2) as clients:
            for _ in range(2):
                clients.submit(connect_until_refused, service.port)
            assert service.stop() == 0


def test_reads_its_secret_from_a_file_and_stops_on_a_signal(serve, tmp_path):
    (tmp_path / "secret").write_text("from-a-file\r\n")
    secrets = {"ABIBOT_WEBHOOK_SECRET": "", "ABIBOT_WEBHOOK_SECRET_FILE": str(tmp_path / "secret")}
    service = serve("--offline", "--workers", 0, env=secrets)
    assert service.deliver("pull_request", PUSH, "from-a-file", secret="from-a-file")[0] == 202
    service.process.send_signal(signal.SIGTERM)
    assert service.process.wait(TIMEOUT) == 0
    assert service.log()[-1]["message"] == "stopped"
    assert "from-a-file" not in service.log_file.read_text()


def test_hides_its_environment_from_the_other_processes_of_its_user():
    """The parsers are such processes. Root may read anything, so the service runs as an ordinary user."""
    with server_folder() as folder:
        port = free_port()
        # That user may be unable to reach the build folder.
        command = [shutil.copy(PROGRAM, folder), "serve", "--offline", "--workers", "0"]
        command += ["--listen", f"127.0.0.1:{port}", "--state", folder / "state"]
        env = clean_environment(folder) | {"ABIBOT_WEBHOOK_SECRET": SECRET}
        options = {"cwd": folder, "env": env, **as_server_user()}
        assert SECRET in run("cat", "/proc/self/environ", **options).stdout
        with daemon(command, port, folder / "serve.log", **options) as service:
            environ = f"/proc/{service.pid}/environ"
            assert os.stat(environ).st_uid != server_user().pw_uid
            assert "Permission denied" in run("cat", environ, **options).stderr


def test_a_wrong_call_names_its_cause(abibot, receiver, tmp_path):
    (tmp_path / "file").write_text("fail_onn: error\n")
    secrets = {"ABIBOT_WEBHOOK_SECRET": SECRET, "ABIBOT_TOKEN": "a-token"}
    cases = [
        ({}, {"ABIBOT_WEBHOOK_SECRET": ""}, "set ABIBOT_WEBHOOK_SECRET"),
        ({}, {"ABIBOT_TOKEN": ""}, "set ABIBOT_TOKEN"),
        ({"--listen": "8080"}, {}, "cannot listen on 8080: it is not a host name or IPv4 address with a port"),
        ({"--listen": f"127.0.0.1:{receiver.port}"}, {}, "Address already in use"),
        ({"--state": tmp_path / "file/state"}, {}, "cannot create the state folder"),
        ({"--workers": "many"}, {}, "--workers must be a number from 0 to 256"),
        ({"--forge": "gitea"}, {}, "Gitea needs --api-url"),
        ({"--database": "jobs.db"}, {}, "the database must be a URL such as postgresql://"),
        ({"--config": tmp_path / "file"}, {}, "fail_onn"),
    ]
    for options, env, cause in cases:
        given = {"--listen": f"127.0.0.1:{free_port()}", "--state": tmp_path / "state"} | options
        result = abibot("serve", "--offline", *(word for pair in given.items() for word in pair), env=secrets | env)
        assert result.status == 2 and cause in result.err, result.err
