"""The service with a real Gitea, which sends the webhooks itself."""

import pytest
from support.bot import BREAK, finding_id, local_sources
from support.example import BREAKING, MENDED, MENDING, project_files
from support.hosted import Hosted
from support.serve import SECRET
from support.server import Response
from support.waiting import wait_for


@pytest.fixture
def host(gitea, serve, example, abibot):
    def start(private=False):
        repository = gitea.create_repository(private=private, empty=True)
        repository.push(example.project.path, "main:refs/heads/main")
        config = abibot.config(example.settings(stated_images=True))
        service = serve(*gitea.serve_arguments(), "--config", config, token=gitea.bot.token)
        repository.add_webhook(service.webhook_url, SECRET)
        return Hosted(repository, service)

    return start


def test_a_pull_request_has_one_comment_from_opening_to_revert(host):
    hosted = host(private=True)
    repository = hosted.repository
    head = repository.commit("bump", {"README.md": "Hello\n"})
    number = repository.open_pull("bump")
    assert hosted.status(head) == "success"
    assert repository.comments(number) == []

    for files in (BREAKING, {"Cargo.toml": "# The line moves.\n" + BREAKING["Cargo.toml"]}):
        head = repository.commit("bump", files)
        assert hosted.status(head) == "failure"
        (first,) = repository.comments(number)
        assert BREAK in first["body"]
        assert f"/{repository.name}/src/commit/{head}/Cargo.toml#L" in first["body"]
        (suggestion,) = hosted.line_comments(number)
        assert (suggestion["path"], suggestion["position"]) == ("Cargo.toml", 7)
        assert '```suggestion\nferry-sys = "=1.4.0"\n```' in suggestion["body"]

    for files, words in ((MENDING, MENDED), (project_files(), "No native pin moves")):
        assert hosted.status(repository.commit("bump", files)) == "success"
        (comment,) = repository.comments(number)
        assert comment["id"] == first["id"]
        assert words in comment["body"]


def test_a_fork_is_reviewed_and_its_commands_are_answered(host, gitea):
    hosted = host()
    author, maintainer = gitea.create_user("author"), gitea.create_user("maintainer")
    hosted.repository.grant(maintainer, "write")
    head = hosted.repository.fork(author).commit("bump", BREAKING)
    number = hosted.repository.seen_by(author).open_pull(f"{author.name}:bump")
    assert hosted.status(head) == "failure"
    waive = f"/abibot waive {finding_id(hosted.repository.comments(number)[0]['body'])} batch moves next week"

    assert hosted.say(number, author, "/abibot recheck") == ("+1", "")
    for user, text, reaction, words in [
        (author, "/abibot explain libferry.so.2: cannot open shared object file", "+1", "libferry.so.2"),
        (author, waive, "confused", "it needs write access"),
        (gitea.owner, "/abibot hlep", "confused", "did you mean `/abibot help`?"),
        (maintainer, "/abibot help", "+1", "`/abibot try NAME==VERSION`"),
        (maintainer, "/abibot try ferry-sys==1.4.0", "+1", MENDED),
    ]:
        answer = hosted.say(number, user, text)
        assert answer[0] == reaction
        assert words in answer[1]

    assert hosted.status(head) == "failure"
    assert hosted.say(number, maintainer, waive) == ("+1", "")
    assert hosted.status(head) == "success"
    assert f"batch moves next week (by {maintainer.name})" in hosted.repository.comments(number)[0]["body"]


def test_a_private_library_serves_only_the_repositories_that_the_operator_names(gitea, serve, example, abibot):
    sdk = gitea.create_repository(private=True, empty=True)
    sdk.push(example.sdk.path, "main:refs/heads/main", "refs/tags/*:refs/tags/*")
    named, other = (gitea.create_repository(empty=True) for _ in range(2))
    credential = {"host": gitea.url.removeprefix("http://"), "secret_env": "SDK_TOKEN", "repositories": [named.name]}
    settings = {"libraries": {"ferry": {"git": f"{gitea.url}/{sdk.name}.git"}}, "credentials": [credential]}
    config = abibot.config(example.settings(stated_images=True) | settings)
    service = serve(
        *gitea.serve_arguments(), "--config", config, token=gitea.bot.token, env={"SDK_TOKEN": gitea.owner.token}
    )

    def review(repository):
        repository.push(example.project.path, "main:refs/heads/main")
        repository.add_webhook(service.webhook_url, SECRET)
        repository.commit("bump", BREAKING)
        number = repository.open_pull("bump")
        return wait_for(lambda: repository.comments(number), "the review")[0]["body"]

    assert BREAK in review(named)
    # abibot's own token opens the library, and the first review has put it in the cache.
    second = review(other)
    assert "Could not check" in second
    assert "wrapper.cpp" not in second


def test_the_weekly_issue_is_edited_in_place(gitea, abibot, example, http_server):
    repository = gitea.create_repository()
    copied = repository.api("POST", "/issues", {"title": "Stale native pins", "body": "<!-- abibot:stale -->\nMine"})
    example.project.git("remote", "add", "origin", f"{gitea.url}/{repository.name}.git")
    config = abibot.config(local_sources(example, registry=http_server(lambda _: Response(404)).url))

    def post():
        env = {"ABIBOT_TOKEN": gitea.bot.token}
        result = abibot("stale", "--repo", example.project.path, "--post", "--config", config, env=env)
        issue, other = repository.api("GET", "/issues?state=all")
        assert other["body"] == copied["body"]
        return result.err, issue

    said, first = post()
    assert "opened issue 2" in said
    assert "v2.0.0" in first["body"]
    assert "issue 2 is up to date" in post()[0]
    example.sdk.commit({}, tag="v2.1.0")
    said, second = post()
    assert (second["number"], second["state"]) == (2, "open")
    assert "v2.1.0" in second["body"]


def test_doctor_tries_the_token_on_a_repository(gitea, abibot, example):
    config = abibot.config(local_sources(example))

    def doctor(repository):
        arguments = [*gitea.serve_arguments(), "--repository", repository.name, "--config", config, "--format", "json"]
        result = abibot("doctor", *arguments, env={"ABIBOT_TOKEN": gitea.bot.token, "ABIBOT_WEBHOOK_SECRET": SECRET})
        return result.status, [check["detail"] for check in result.json["checks"] if check["state"] != "ok"]

    assert doctor(gitea.create_repository(private=True)) == (0, [])
    read_only = gitea.create_repository(bot="read")
    assert doctor(read_only) == (1, [f"the token has no write access to {read_only.name}, which a status needs"])
