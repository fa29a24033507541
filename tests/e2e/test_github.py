"""Posting a review, against the strict stand-in for GitHub."""

import gzip
import hashlib
import json
import time

import pytest
from support.bot import BREAK
from support.example import BREAKING, CONTEXT, MENDING, project_files
from support.github import refuse, store_and_hang_up
from support.github_state import APP_LOGIN, TOKEN, WORKFLOW_TOKEN
from support.octokit import Operation
from support.program import CONFIG
from support.server import Response


def test_an_app_posts_a_comment_a_check_and_a_suggestion_once(bot):
    state, app = bot.github.state, bot.github.app_environment()
    head = bot.push(BREAKING)
    assert bot.review("--post", env=app).status == 1
    assert BREAK in bot.comment()
    assert f"/acme/product/blob/{head}/Cargo.toml#L7" in bot.comment()
    assert state.token_requests == [{"repositories": ["product"]}]
    (run,) = state.check_runs
    assert (run["head_sha"], run["conclusion"], run["external_id"]) == (head, "failure", "1")
    first = state.annotations[run["id"]][0]
    assert (first["path"], first["start_line"], first["annotation_level"]) == ("Cargo.toml", 7, "failure")
    (suggestion,) = state.line_comments
    assert (suggestion["path"], suggestion["line"]) == ("Cargo.toml", 7)
    assert '```suggestion\nferry-sys = "=1.4.0"\n```' in suggestion["body"]

    bot.review("--post", env=app)
    assert bot.github.count("issues/update-comment") == 0
    moved = bot.push({"Cargo.toml": "# The line moves.\n" + BREAKING["Cargo.toml"]})
    bot.review("--post", env=app)
    assert moved[:10] in bot.comment()
    assert len(state.line_comments) == 1

    bot.push(MENDING)
    assert bot.review("--post", env=app).status == 0
    assert "chat is fixed" in bot.comment()
    assert state.check_runs[-1]["conclusion"] == "success"

    bot.push(project_files())
    bot.review("--post", env=app)
    assert "No native pin moves" in bot.comment()
    assert bot.github.count("issues/create-comment") == 1


def test_no_moved_pin_gives_a_passed_status_and_no_comment(bot):
    head = bot.push({"README.md": "Hello\n"})
    assert bot.review("--post").status == 0
    assert bot.github.state.comments == []
    assert [(status["sha"], status["state"]) for status in bot.github.state.statuses] == [(head, "success")]


def test_a_status_says_in_words_that_something_was_not_checked(bot):
    bot.push({CONFIG: BREAKING[CONFIG] + "fail_om: never\n"})
    bot.review("--post")
    (status,) = bot.github.state.statuses
    assert status["state"] == "success"
    assert status["description"].startswith("Not checked. ")
    assert status["target_url"].endswith(f"/acme/product/pull/1#issuecomment-{bot.github.state.comments[0]['id']}")


def test_a_project_can_ask_for_comments_on_problems_alone(bot):
    bot.push(MENDING)
    bot.review("--post", comment="problems")
    assert bot.github.state.comments == []
    bot.push(BREAKING)
    bot.review("--post", comment="problems")
    assert BREAK in bot.comment()
    bot.push(MENDING)
    bot.review("--post", comment="problems")
    assert BREAK not in bot.comment()
    assert [status["state"] for status in bot.github.state.statuses] == ["success", "failure", "success"]


def test_a_head_that_conflicts_is_compared_with_the_merge_base(bot):
    bot.push(BREAKING | {"README.md": "One\n"})
    bot.example.project.commit({"README.md": "Other\n"})
    assert bot.review("--post").status == 1
    assert "The head conflicts with the base" in bot.comment()
    assert f"with {bot.example.base[:10]}" in bot.comment()


@pytest.mark.parametrize(("pages", "status"), [(200, 0), (201, 2)])
def test_a_list_has_a_limit_on_its_pages(bot, pages, status):
    bot.push({"README.md": "Hello\n"})
    bot.github.page_size = 1
    for _ in range(pages):
        bot.github.state.add_comment(1, "visitor", "Hello")
    result = bot.review("--post")
    assert (result.status, "more than 200 pages" in result.err) == (status, status != 0)


def test_nothing_is_written_without_post(bot):
    bot.push(BREAKING)
    assert bot.review("--format", "json").json["verdict"] == "error"
    assert {request.method for request in bot.github.server.requests if "/api/" in request.path} == {"GET"}


@pytest.mark.parametrize(
    ("settings", "files", "conclusion"),
    [
        ({"fail_on": "never"}, BREAKING, "neutral"),
        ({"images": {}}, MENDING, "neutral"),
        ({"images": {}, "fail_on": "incomplete"}, MENDING, "failure"),
        ({}, BREAKING | {CONFIG: BREAKING[CONFIG] + "fail_on: never\n"}, "failure"),
    ],
)
def test_the_check_blocks_as_the_base_says(bot, settings, files, conclusion):
    bot.push(files)
    bot.review("--post", env={"GITHUB_TOKEN": WORKFLOW_TOKEN}, **settings)
    assert bot.github.state.check_runs[-1]["conclusion"] == conclusion


@pytest.mark.parametrize("token", [TOKEN, WORKFLOW_TOKEN])
def test_its_own_comment_is_found_by_author_on_any_page(bot, token):
    state = bot.github.state
    bot.github.page_size = 2
    copied = "<!-- abibot:review -->\nAll is well."
    for login in ("visitor", "other-app[bot]", "visitor"):
        state.add_comment(1, login, copied)
    for files in (BREAKING, MENDING):
        bot.push(files)
        bot.review("--post", env={"ABIBOT_TOKEN": token})
    assert [comment["body"] for comment in state.comments[:3]] == [copied] * 3
    (own,) = state.comments[3:]
    assert BREAK not in own["body"]


@pytest.mark.parametrize(("env", "created"), [({"ABIBOT_LOGIN": APP_LOGIN}, 1), ({}, 2)])
def test_a_token_that_is_new_on_each_run_leaves_one_comment(bot, env, created):
    for files in (BREAKING, MENDING):
        bot.push(files)
        bot.review("--post", env=env | {"ABIBOT_TOKEN": bot.github.state.issue_token()})
    assert BREAK not in bot.comment()
    assert bot.github.count("issues/create-comment") == created


@pytest.mark.parametrize("operation", ["issues/create-comment", "pulls/create-review"])
def test_a_write_that_was_stored_but_not_answered_is_not_doubled(bot, operation):
    bot.push(BREAKING)
    bot.github.plant(operation, store_and_hang_up)
    assert bot.review("--post").status == 1
    assert BREAK in bot.comment()
    assert bot.github.count(operation) == len(bot.github.state.line_comments) == 1


def test_a_comment_that_is_stored_late_is_merged_with_the_retry(bot):
    bot.push(BREAKING)
    late = []
    bot.github.plant("issues/create-comment", late.append)
    bot.github.plant("issues/create-comment", lambda do: late[0]() and do())
    bot.review("--post")
    assert BREAK in bot.comment()
    assert bot.github.count("issues/delete-comment") == 1


def test_a_result_for_an_older_commit_is_never_posted(bot):
    old, new = bot.push(BREAKING), bot.push(MENDING)
    bot.github.state.push(1, old)
    bot.github.plant("issues/list-comments", lambda do: bot.github.state.push(1, new) or do())
    assert bot.review("--post").status == 0
    assert new[:10] in bot.comment()
    assert bot.github.count("issues/update-comment") == 0
    assert [status["sha"] for status in bot.github.state.statuses] == [new]


@pytest.mark.parametrize("primary", [True, False])
def test_a_short_rate_limit_is_waited_out(bot, primary):
    bot.push(BREAKING)
    ends = []

    def limit(do):
        ends.append(int(time.time()) + 1)
        headers = {"x_ratelimit_remaining": "0", "x_ratelimit_reset": str(ends[0])} if primary else {"retry_after": "1"}
        return refuse(403, "You have exceeded a rate limit", **headers)(do)

    bot.github.plant("issues/create-comment", limit)
    assert bot.review("--post").status == 1
    assert BREAK in bot.comment()
    assert [at for name, at in bot.github.calls if name == "issues/create-comment"][1] >= ends[0]


def test_a_long_rate_limit_ends_the_run_without_another_request(bot):
    bot.push(BREAKING)
    bot.github.plant("pulls/get", refuse(429, "Slow down", retry_after="900"))
    result = bot.review("--post")
    assert (result.status, len(bot.github.calls)) == (3, 1)
    assert result.err.endswith("/pulls/1: HTTP 429: Slow down\n")


def test_the_comment_shows_what_is_known_while_an_image_is_first_read(bot, http_server):
    files, seen = {}, []

    def blob(content, kind):
        digest = "sha256:" + hashlib.sha256(content).hexdigest()
        files[digest] = content
        return {"mediaType": f"application/vnd.oci.image.{kind}", "digest": digest, "size": len(content)}

    layer = blob(gzip.compress(bytes(1024)), "layer.v1.tar+gzip")
    config = blob(b'{"architecture": "amd64", "os": "linux", "config": {}}', "config.v1+json")
    kind = "application/vnd.oci.image.manifest.v1+json"
    manifest = json.dumps({"schemaVersion": 2, "mediaType": kind, "config": config, "layers": [layer]}).encode()

    def registry(request):
        if request.path.endswith(layer["digest"]):
            seen.append((bot.comment(), bot.github.state.check_runs[-1]["status"]))
        return Response(200, files.get(request.path.rpartition("/")[2], manifest), {"Content-Type": kind})

    sources = bot.example.settings()["sources"] | {"images": {"registry.example": http_server(registry).url}}
    bot.push(BREAKING)
    for _ in range(2):
        bot.review("--post", env={"GITHUB_TOKEN": WORKFLOW_TOKEN}, sources=sources, images={})
    ((partial, status),) = seen
    assert status == "in_progress"
    for words in (BREAK, "⏳ Reading the runtime images", "registry.example/chat:0.5-cu129"):
        assert words in partial
    assert "⏳" not in bot.comment()
    assert [run["status"] for run in bot.github.state.check_runs] == ["completed"] * 2
    assert bot.github.count("issues/update-comment") == 1


def test_a_suggestion_outside_the_diff_costs_nothing_else(bot):
    bot.push(BREAKING)
    bot.github.plant("pulls/create-review", refuse(422, "line must be part of the diff"))
    assert bot.review("--post").status == 1
    assert bot.github.count("pulls/create-review") == 1
    assert BREAK in bot.comment()
    assert bot.github.state.statuses[-1]["state"] == "failure"


def test_a_failure_replaces_the_review_of_the_commit_before(bot):
    bot.push(MENDING)
    bot.review("--post")
    bot.example.project.git("checkout", "--quiet", "--orphan", "alone")
    bot.github.state.push(1, bot.example.project.commit({"other": ""}))
    assert bot.review("--post").status == 2
    assert "Not reviewed" in bot.comment()
    assert "shares no history with its base" in bot.comment()


def test_a_broken_configuration_is_reported_on_the_pull_request(bot):
    broken = {CONFIG: BREAKING[CONFIG] + "fail_om: never\n"}
    bot.push(broken)
    assert bot.review("--post").status == 3
    assert f"This pull request breaks `{CONFIG}`" in bot.comment()
    assert "abibot.yaml:11" in bot.comment()
    assert "did you mean `fail_on`" in bot.comment()

    bot.example.project.commit(broken)
    del bot.github.state.pulls[1]
    bot.push({"Cargo.toml": BREAKING["Cargo.toml"]})
    assert bot.review("--post").status == 2
    assert f"Not reviewed: `{CONFIG}` is broken on the base branch." in bot.comment()
    bot.push({CONFIG: BREAKING[CONFIG]})
    bot.review("--post")
    assert "This pull request mends it." in bot.comment()


def test_hundreds_of_findings_fit_on_create_and_on_edit(bot):
    def targets(count):
        group = (
            "{}{}:\n  ferry_ref: 1.4.0\n  cpu:\n    runtime_image: registry.example/{}\n    runtime_image_tag: '1'\n"
        )
        return {CONTEXT: "".join(group.format("g" * 100, n, "i" * 200 + str(n)) for n in range(count))}

    for count in (150, 160):
        bot.push(BREAKING | targets(count))
        assert bot.review("--post", env={"GITHUB_TOKEN": WORKFLOW_TOKEN}).status == 1
        assert 40000 < len(bot.comment()) <= 65536
        assert "does not compile" in bot.comment().split("\n")[2]
        assert bot.comment().count("<details") == bot.comment().count("</details>")
    assert bot.github.count("issues/update-comment") == 1


def test_the_stand_in_refuses_what_github_does_not_describe():
    operation = Operation("POST", "/repos/acme/product/check-runs")
    good = {"name": "abibot", "head_sha": "a"}
    assert operation.request_faults({}, good) == []
    for query, body in (({"x": "1"}, good), ({}, {"name": "a"}), ({}, good | {"x": 1}), ({}, good | {"status": "x"})):
        assert operation.request_faults(query, body)
    with pytest.raises(LookupError):
        Operation("PUT", "/repos/acme/product/check-runs")
