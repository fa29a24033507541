"""Each way in which a job could be lost or done twice, one at a time."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from support.example import MENDING
from support.github import refuse
from support.github_state import NAME, TOKEN
from support.tools import cannot_run
from support.waiting import TIMEOUT, wait_for


def test_a_job_that_was_killed_after_its_comment_was_stored_resumes_without_a_second(reviewing):
    service = reviewing.serve()
    hold = reviewing.hold("issues/create-comment", stored=True)
    assert service.deliver("pull_request", reviewing.push(1), "d1")[0] == 202
    hold.wait()
    service.kill()
    hold.release()
    service.start()
    assert service.wait_for_log("job done", delivery="d1", attempt=2)["verdict"] == "error"
    reviewing.assert_reviewed(1)
    assert reviewing.github.count("issues/create-comment") == 1
    assert service.metrics()['abibot_reviews_total{verdict="error"}'] == 1


def waiting_process(service, hold):
    """The process of the job that waits for the forge."""
    hold.wait()
    # A job that reads the schedule may still be running beside it.
    wait_for(lambda: service.log("job done", kind="schedule") and len(service.job_processes()) == 1, "one job")
    return service.job_processes()[0]


def test_a_job_that_keeps_crashing_costs_the_service_and_other_jobs_nothing(reviewing):
    service = reviewing.serve()
    holds = [reviewing.hold("pulls/get") for _ in range(3)]
    service.deliver("pull_request", reviewing.push(1), "crashing")
    for hold in holds:
        os.kill(waiting_process(service, hold), signal.SIGABRT)
    assert "crashed" in service.wait_for_log("job failed", delivery="crashing", attempt=3)["detail"]
    (comment,) = reviewing.comments(1)
    assert "Not reviewed" in comment and "Aborted" in comment
    assert [status["state"] for status in reviewing.github.state.statuses] == ["failure"]

    service.deliver("pull_request", reviewing.push(2), "other")
    service.wait_for_log("job done", delivery="other", attempt=1)
    assert len(service.log("listening")) == 1


def test_a_job_that_hangs_is_killed_and_gives_its_worker_back(reviewing):
    service = reviewing.serve("--workers", 1, "--job-time", 4)
    hold = reviewing.hold("pulls/get")
    service.deliver("pull_request", reviewing.push(1), "hanging")
    hold.wait()
    (frozen,) = service.job_processes()
    os.kill(frozen, signal.SIGSTOP)
    service.deliver("ping", {"repository": {"full_name": "acme/other"}}, "other")
    assert service.wait_for_log("job failed", delivery="hanging")["detail"] == "the job was stopped at its limit of 4 s"
    assert not Path(f"/proc/{frozen}").exists()
    service.wait_for_log("job done", subject="acme/other schedule")
    assert [status["state"] for status in reviewing.github.state.statuses] == ["failure"]


def test_a_newer_push_stops_the_running_job_and_a_late_delivery_brings_nothing_back(reviewing):
    service = reviewing.serve()
    hold = reviewing.hold("issues/list-comments")
    older = reviewing.push(1)
    service.deliver("pull_request", older, "older")
    hold.wait()
    service.deliver("pull_request", reviewing.push(1, MENDING), "newer")
    service.wait_for_log("job superseded", delivery="older")
    assert service.wait_for_log("job done", delivery="newer")["verdict"] != "error"
    hold.release()
    service.deliver("pull_request", older, "late")
    assert service.wait_for_log("job done", delivery="late")["verdict"] != "error"
    reviewing.assert_reviewed(1)


def test_a_write_that_is_under_way_lands_before_the_next_job_starts(reviewing):
    service = reviewing.serve()
    hold = reviewing.hold("issues/create-comment")
    service.deliver("pull_request", reviewing.push(1), "older")
    hold.wait()
    service.deliver("pull_request", reviewing.push(1, MENDING), "newer")
    service.wait_for_log("job stopping", delivery="older")
    # A whole job for another pull request is more time than the older one would need to give its write up.
    service.deliver("pull_request", reviewing.push(2), "other")
    service.wait_for_log("job done", delivery="other")
    assert service.log("job started", delivery="newer") == []
    hold.release()
    service.wait_for_log("job done", delivery="newer")
    reviewing.assert_reviewed(1)
    # One for each pull request.
    assert reviewing.github.count("issues/create-comment") == 2


def test_sigterm_lets_the_running_job_finish_and_keeps_new_ones(reviewing):
    service = reviewing.serve("--drain", TIMEOUT)
    hold = reviewing.hold("pulls/get")
    service.deliver("pull_request", reviewing.push(1), "running")
    hold.wait()
    service.process.send_signal(signal.SIGTERM)
    service.wait_for_log("draining")
    assert service.get("/readyz") == (503, "abibot is stopping\n")
    assert service.deliver("pull_request", reviewing.push(2), "waiting")[0] == 202
    hold.release()
    assert service.process.wait(TIMEOUT) == 0
    reviewing.assert_reviewed(1)
    assert reviewing.comments(2) == []
    service.start()
    service.wait_for_log("job done", delivery="waiting", attempt=1)
    reviewing.assert_reviewed(2)


def test_the_pull_request_is_told_of_a_final_failure_without_the_token(reviewing):
    service = reviewing.serve("--attempts", 2)
    # Each attempt sends a request four times.
    reviewing.github.plant("pulls/get", lambda _: None, times=4)
    reviewing.github.plant("pulls/get", refuse(500, f"{TOKEN} broke it"), times=4)
    service.deliver("pull_request", reviewing.push(1), "d1")
    assert "HTTP 500" in service.wait_for_log("job failed", delivery="d1", attempt=2, level="error")["detail"]
    assert service.log("job retried", delivery="d1", attempt=1)[0]["delay_ms"] > 0
    (comment,) = reviewing.comments(1)
    assert "Not reviewed" in comment and "HTTP 500" in comment
    assert reviewing.github.state.statuses[-1]["state"] == "failure"
    assert TOKEN not in comment.replace("\\", "") + service.log_file.read_text()


def test_a_job_outlasts_a_full_disk(reviewing):
    service = reviewing.serve()
    assert service.stop() == 0
    mount = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs -o size=16m none "$0" && exec "$@"']
    if subprocess.run([*mount, service.state, "true"]).returncode != 0:
        cannot_run("this user may not make a mount namespace")
    service.command[:0] = [*mount, str(service.state)]
    service.start()
    hold = reviewing.hold("pulls/get")
    assert service.deliver("pull_request", reviewing.push(1))[0] == 202
    hold.wait()

    filler = Path(f"/proc/{service.process.pid}/root{service.state}/filler")
    with pytest.raises(OSError, match="No space left"):
        filler.write_bytes(bytes(16 * 2**20))
    hold.release()
    assert "disk is full" in service.wait_for_log("the job store failed")["detail"]
    second = reviewing.push(2)
    assert service.deliver("pull_request", second, "d2")[0] == 503
    filler.unlink()
    assert service.deliver("pull_request", second, "d2")[0] == 202
    service.wait_until_idle()
    for number in (1, 2):
        reviewing.assert_reviewed(number)
        assert "does not compile" in reviewing.comments(number)[0]


def test_a_report_that_fell_due_while_the_service_was_down_is_made_once(reviewing):
    service = reviewing.serve(stale={"schedule": "0 0 29 2 *"})
    assert service.deliver("ping", {"repository": {"full_name": NAME}})[0] == 202
    assert service.wait_for_log("job done", kind="schedule")["detail"] == "stale pins are reported at 0 0 29 2 *"
    service.wait_until_idle()
    assert service.stop() == 0
    service.make_reports_due()
    service.start()
    service.wait_for_log("job done", kind="stale")
    service.wait_until_idle()
    assert len(service.log("job started", kind="stale")) == 1
    (issue,) = reviewing.github.state.issues
    assert "v2.0.0" in issue["body"]
