"""The service as a GitHub App, against the strict stand-in and GitHub's published webhook examples."""

import html
import json
import math
import re
import subprocess
from urllib.parse import urlsplit

from support.bot import BREAK, finding_id, local_sources
from support.example import BREAKING, MENDING
from support.github import MANIFEST_CODE, refuse, store_and_hang_up
from support.github_state import APP_LOGIN, WORKFLOW_TOKEN, timestamp
from support.octokit import body_schema, description, faults, webhook_examples
from support.program import PROGRAM, ROOT, clean_environment
from support.serve import request
from support.server import Response, free_port
from support.waiting import TIMEOUT, wait_for


def start(bot, serve, **settings):
    return serve("--api-url", bot.github.api_url, *bot.options(**settings), env=bot.github.app_environment())


def work(service, name, payload):
    assert service.deliver(name, payload)[0] == 202
    service.wait_until_idle()


def test_a_token_is_kept_and_renewed(bot, serve):
    state, service = bot.github.state, start(bot, serve)
    bot.push({"README.md": "Hello\n"})

    def tokens_after_a_review():
        runs = len(state.check_runs)
        work(service, "pull_request", bot.github.event("synchronize", 1))
        assert len(state.check_runs) == runs + 1
        return state.token_requests.count({"repositories": ["product"]})

    first = tokens_after_a_review()
    assert tokens_after_a_review() == first
    state.tokens.clear()
    assert tokens_after_a_review() > first

    # A token that is about to expire is replaced before the forge refuses it.
    state.tokens.clear()
    state.token_lifetime = 300
    assert tokens_after_a_review() < tokens_after_a_review()


def test_a_merge_group_gets_a_check_with_the_waivers_of_its_pull_request(bot, serve):
    state, project, service = bot.github.state, bot.example.project, start(bot, serve)
    head = bot.push(BREAKING)
    branch = f"refs/heads/gh-readonly-queue/main/pr-1-{bot.example.base}"
    queued = project.git("commit-tree", "-p", "main", "-m", "Queued", f"{head}^{{tree}}")
    project.git("update-ref", branch, queued)
    group = {"head_sha": queued, "head_ref": branch, "base_sha": bot.example.base, "base_ref": "refs/heads/main"}

    work(service, "merge_group", bot.github.event("checks_requested", merge_group=group))
    assert [(run["head_sha"], run["conclusion"]) for run in state.check_runs] == [(queued, "failure")]
    assert state.comments == []

    work(service, "check_run", bot.github.event("rerequested", check_run={"name": "abibot", "external_id": "1"}))
    assert BREAK in bot.comment()
    waive = f"/abibot waive {finding_id(bot.comment())} accepted"
    work(service, "issue_comment", bot.github.comment_event(1, "maintainer", waive))
    work(service, "merge_group", bot.github.event("checks_requested", merge_group=group))
    assert (state.check_runs[-1]["head_sha"], state.check_runs[-1]["conclusion"]) == (queued, "success")


def test_an_event_that_arrives_late_reviews_the_newest_commit(bot, serve):
    bot.push(BREAKING)
    late = bot.github.event("opened", 1)
    newest = bot.push(MENDING)
    work(start(bot, serve), "pull_request", late)
    assert newest[:10] in bot.comment()
    assert len(bot.github.state.written_by(APP_LOGIN)) == 1


def test_the_weekly_issue_is_opened_once_on_schedule(bot, serve, http_server):
    state = bot.github.state
    bot.github.plant("issues/create", store_and_hang_up)
    settings = local_sources(bot.example, registry=http_server(lambda _: Response(404)).url)
    service = start(bot, serve, **settings)
    service.wait_for_log("job done", kind="schedule")
    service.make_reports_due()
    service.wait_for_log("job done", kind="stale")
    (issue,) = state.issues
    assert (issue["title"], issue["user"]["login"]) == ("Stale native pins", APP_LOGIN)
    assert "v2.0.0" in issue["body"]


def test_a_long_rate_limit_postpones_the_job(bot, serve):
    bot.push(MENDING)
    bot.github.plant("pulls/get", refuse(403, "You have exceeded a secondary rate limit"), math.inf)
    service = start(bot, serve)
    service.deliver("pull_request", bot.github.event("opened", 1))
    assert "secondary rate limit" in json.dumps(service.wait_for_log("job postponed"))
    assert bot.github.count("pulls/get") == 1


def test_missed_deliveries_are_asked_for_on_start(bot, serve):
    bot.github.page_size = 2
    attempts = [
        ("too old", "pull_request", 502, 4 * 86400),
        ("missed", "pull_request", 502, 600),
        ("arrived later", "issue_comment", 0, 500),
        ("of no use", "star", 502, 400),
        ("missed", "pull_request", 502, 300),
        ("arrived later", "issue_comment", 202, 200),
        ("also missed", "merge_group", 0, 100),
    ]
    bot.github.state.deliveries = [
        {"id": 2**40 + n, "guid": guid, "event": event, "status_code": status, "delivered_at": timestamp(-age)}
        for n, (guid, event, status, age) in enumerate(attempts)
    ]
    start(bot, serve)
    wait_for(lambda: 2**40 + 6 in bot.github.state.redelivered, "the last request")
    assert bot.github.state.redelivered == [2**40 + 1, 2**40 + 6]


def test_the_receiver_takes_every_published_example(serve):
    wanted = {
        "pull_request": {"opened", "reopened", "synchronize", "ready_for_review"},
        "merge_group": {"checks_requested"},
        "check_suite": {"rerequested"},
    }
    service = serve("--offline", "--workers", "0", token="token-of-no-forge")
    examples = webhook_examples()
    assert len(examples) > 50
    for name, payloads in examples.items():
        for payload in payloads:
            status, text = service.deliver(name, payload)
            assert status // 100 == 2, (name, text)
            has_pull = name != "check_suite" or payload["check_suite"]["pull_requests"]
            if name not in ("ping", "push"):
                assert (status == 202) == bool(payload.get("action") in wanted.get(name, ()) and has_pull), (name, text)

    # No published comment is on a pull request.
    comment = next(payload for payload in examples["issue_comment"] if payload["action"] == "created")
    changes = {"issue": comment["issue"] | {"pull_request": {}}, "comment": comment["comment"] | {"body": "/abibot"}}
    assert service.deliver("issue_comment", comment | changes)[0] == 202


def test_the_manifest_asks_for_what_the_stand_in_demands_and_github_knows(bot):
    manifest = json.loads((ROOT / "deploy/github-app-manifest.json").read_text())
    permissions = manifest["default_permissions"]
    assert permissions == bot.github.state.permissions | {"metadata": "read", "merge_queues": "read"}
    schema = body_schema("POST", "/app/installations/{installation_id}/access_tokens", None)
    assert faults({"permissions": permissions}, schema) == []
    subscribable = {name.replace("-", "_") for name in description()["x-webhooks"]}
    assert all(any(name.startswith(event) for name in subscribable) for event in manifest["default_events"])


def test_an_app_is_registered_from_its_manifest_and_then_serves(bot, serve, tmp_path):
    port, folder = free_port(), tmp_path / "the app"
    arguments = ["register", "--url", "https://bot.example/", "--organization", "acme", "--out", str(folder)]
    arguments += ["--listen", f"127.0.0.1:{port}", "--api-url", bot.github.api_url]
    process = subprocess.Popen(
        [PROGRAM, *arguments], env=clean_environment(tmp_path), stdout=subprocess.PIPE, text=True
    )
    try:
        form = request(port, "GET", urlsplit(process.stdout.readline().split()[-1]).path)[1]
        assert f'action="{bot.github.server.url}/organizations/acme/settings/apps/new"' in form
        manifest = json.loads(html.unescape(re.search(r'name="manifest" value="([^"]*)"', form)[1]))
        assert manifest["hook_attributes"]["url"] == "https://bot.example/webhook"
        assert request(port, "GET", f"/done?code={MANIFEST_CODE}")[0] == 404
        assert request(port, "GET", f"{urlsplit(manifest['redirect_url']).path}?code={MANIFEST_CODE}")[0] == 303
        exports = process.communicate(timeout=TIMEOUT)[0].partition("\n\n")[2]
    finally:
        process.kill()
    assert process.returncode == 0
    assert {file.stat().st_mode & 0o777 for file in folder.iterdir()} == {0o600}
    assert "exists already" in bot.program(*arguments).err

    variables = subprocess.check_output(["/bin/sh", "-c", exports + "/usr/bin/env"], env={}, text=True)
    env = dict(line.split("=", 1) for line in variables.splitlines()) | {"ABIBOT_WEBHOOK_SECRET": ""}
    service = serve("--api-url", bot.github.api_url, *bot.options(), env=env)
    bot.push({"README.md": "Hello\n"})
    assert service.deliver("pull_request", bot.github.event("opened", 1), secret="secret-from-github")[0] == 202
    service.wait_until_idle()
    assert [run["conclusion"] for run in bot.github.state.check_runs] == ["success"]


def test_the_weekly_issue_is_found_among_many_and_brought_up_to_date_on_request(bot, http_server):
    state = bot.github.state
    registry = http_server(lambda _: Response(404)).url
    options = bot.options(**local_sources(bot.example, registry))

    def recheck(user):
        issue = {"number": 1, "body": "<!-- abibot:stale -->\n", "user": {"login": user}}
        event = bot.github.event("created", issue=issue, comment=state.add_comment(1, user, "/abibot recheck"))
        env = bot.workflow("issue_comment", event, WORKFLOW_TOKEN)
        assert bot.program("review", "--pr", "--post", *options, env=env).status == 0
        return state.reactions[-1][1]

    assert (recheck("visitor"), state.issues) == ("confused", [])
    assert recheck("maintainer") == "+1"
    (issue,) = state.issues
    for author, status in (("visitor", "open"), ("github-actions[bot]", "closed")):
        state.issues += [
            {"number": n, "state": status, "user": {"login": author}, "body": ""} for n in range(2000, 27000)
        ]
    bot.example.sdk.commit({}, tag="v2.1.0")
    assert recheck("maintainer") == "+1"
    assert "v2.1.0" in issue["body"]
    assert bot.github.count("issues/list-for-repo") == 3
