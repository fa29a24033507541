"""`/abibot fix`, `/abibot try` and suggestions, against the stand-in for GitHub and through a real Gitea."""

import base64
from types import SimpleNamespace

import pytest
from support import acme
from support.bot import Bot
from support.github import refuse, store_and_hang_up
from support.hosted import Hosted
from support.serve import SECRET

SOUND = {"requirements.txt": "# größer\r\nacme==1.0\r\nkernels==0.3\r\n"}
BROKEN = {"requirements.txt": SOUND["requirements.txt"].replace("1.0", "2.0")}
MENDED = BROKEN["requirements.txt"].replace("0.3", "0.4")


@pytest.fixture
def settings(python_index):
    """kernels 0.4 is built for acme 2.0."""
    acme.add_releases(python_index)
    for version, abi in (("0.3", "old"), ("0.4", "new")):
        python_index.add("kernels", version, acme.extension("kernels", abi))
    return {"sources": {"python": [python_index.url]}, "libraries": {"acme": acme.CATALOGUE_ENTRY}}


@pytest.fixture
def broken(abibot, repository, github_for, settings, tmp_path):
    """A reviewed pull request from the repository's own branch."""
    repository.commit(SOUND)
    (repository.path / "requirements.txt").chmod(0o755)
    repository.commit({})
    example = SimpleNamespace(project=repository, settings=lambda **_: settings)
    bot = Bot(abibot, example, github_for(repository), tmp_path / "cache")
    bot.github.state.branches[1] = "bump/acme"
    bot.push(BROKEN)
    assert bot.review("--post").status == 1
    return bot


def test_fix_commits_the_patch_and_the_result_is_reviewed(broken):
    state, project = broken.github.state, broken.example.project
    before = state.pulls[1]
    (suggestion,) = state.line_comments
    assert "```suggestion\nkernels==0.4\n```" in suggestion["body"]

    assert "Committed the patch" in broken.say("maintainer", "/abibot fix")
    head = project.git("rev-parse", "bump/acme")
    assert project.git("rev-parse", f"{head}^") == before
    project.git("checkout", "--quiet", head)
    assert (project.path / "requirements.txt").read_bytes() == MENDED.encode()
    assert project.git("diff", "--summary", before, head) == ""
    assert (state.statuses[-1]["sha"], state.statuses[-1]["state"]) == (head, "success")
    assert "```suggestion" not in suggestion["body"]
    assert state.resolved == {suggestion["id"]}
    assert "has no patch" in broken.say("maintainer", "/abibot fix")


def test_try_takes_a_range_and_a_new_package(broken, python_index):
    python_index.add("extras", "1.0", acme.extension("extras", "old"))
    assert "✅" in broken.say("author", "/abibot try kernels >0.3, <1").split("\n")[3]
    reply = broken.say("author", "/abibot try kernels==0.4 extras==1.0")
    assert "extras" in reply.split("\n")[3] and "acme::check" in reply


def test_a_commit_that_was_stored_but_not_answered_is_made_once(broken):
    broken.github.plant("git/update-ref", store_and_hang_up)
    assert "Committed the patch" in broken.say("maintainer", "/abibot fix")
    assert broken.github.count("git/create-commit") == 1
    assert broken.github.state.statuses[-1]["state"] == "success"


def test_fix_refuses_and_says_why(broken, python_index):
    state = broken.github.state

    def refusal():
        before = state.pulls[1]
        reply = broken.say("maintainer", "/abibot fix")
        assert state.pulls[1] == before
        return reply

    broken.push({"README.md": "Later\n"})
    assert "no review of the newest commit" in refusal()
    state.protected.add("bump/acme")
    assert "`bump/acme` is protected" in refusal()
    state.protected.clear()
    broken.github.plant("git/create-blob", refuse(403, "Resource not accessible by integration"))
    assert "needs the optional permission" in refusal()
    del state.branches[1]
    assert "does not allow edits by maintainers" in refusal()

    state.branches[1] = "bump/acme"
    del python_index.entries[next(name for name in python_index.entries if name.startswith("kernels-0.4"))]
    broken.cache = broken.cache.with_name("other-cache")
    assert "so has the patch" in refusal()


def test_a_push_during_the_fix_is_never_overwritten(broken):
    pushed = []
    broken.github.plant("git/create-commit", lambda do: pushed.append(broken.push({"README.md": "Later\n"})) or do())
    assert "not a fast forward" in broken.say("maintainer", "/abibot fix")
    assert [broken.github.state.pulls[1]] == pushed


@pytest.mark.parametrize("from_fork", [False, True])
def test_one_command_turns_a_pull_request_on_gitea_green(gitea, serve, abibot, settings, from_fork):
    repository = gitea.create_repository()
    repository.commit("main", SOUND)
    service = serve(*gitea.serve_arguments(), "--config", abibot.config(settings), token=gitea.bot.token)
    repository.add_webhook(service.webhook_url, SECRET)
    hosted = Hosted(repository, service)
    author = gitea.create_user("author") if from_fork else gitea.owner
    source = repository.fork(author) if from_fork else repository
    head = source.commit("bump", BROKEN)
    number = repository.seen_by(author).open_pull(f"{author.name}:bump" if from_fork else "bump")
    assert hosted.status(head) == "failure"
    (suggestion,) = hosted.line_comments(number)
    assert (suggestion["path"], suggestion["position"]) == ("requirements.txt", 3)

    repository.seen_by(author).api("PATCH", f"/pulls/{number}", {"allow_maintainer_edit": True})
    reaction, reply = hosted.say(number, gitea.owner, "/abibot fix")
    assert reaction == "+1", reply
    fixed = source.api("GET", "/branches/bump")["commit"]["id"]
    assert fixed in reply
    assert hosted.status(fixed) == "success"
    assert base64.b64decode(source.api("GET", "/contents/requirements.txt?ref=bump")["content"]).decode() == MENDED
    assert "no longer applies" in hosted.line_comments(number)[0]["body"]
