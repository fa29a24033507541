"""When the check may pass, through a real Gitea: sources that fail, and changes that break only together."""

import re

import pytest
from support import acme
from support.hosted import Hosted
from support.serve import SECRET
from support.server import Response
from support.waiting import wait_for


def requirements(core="1.0", extensions=""):
    """The two parts lie far enough apart for git to merge changes to both."""
    return {"requirements.txt": f"acme=={core}\n\n\n\n# extensions\n{extensions}"}


@pytest.fixture
def host(gitea, serve, abibot, python_index):
    """acme 2.0 breaks kernels 0.3."""
    acme.add_releases(python_index)
    python_index.add("kernels", "0.3", acme.extension("kernels", "old"))

    def start(files, *arguments, **settings):
        repository = gitea.create_repository()
        repository.commit("main", files)
        sources = {"sources": {"python": [python_index.url]}, "libraries": {"acme": acme.CATALOGUE_ENTRY}}
        config = abibot.config(sources | settings)
        service = serve(*gitea.serve_arguments(), "--config", config, *arguments, token=gitea.bot.token)
        repository.add_webhook(service.webhook_url, SECRET)
        return Hosted(repository, service)

    return start


def take_down(index):
    index.server.handler = lambda _: Response(503)


def test_an_index_that_fails_and_comes_back_ends_red_without_a_pass(host, python_index):
    hosted = host(requirements("1.0", "kernels==0.3\n"))
    take_down(python_index)
    head = hosted.repository.commit("bump", requirements("2.0", "kernels==0.3\n"))
    number = hosted.repository.open_pull("bump")
    assert "HTTP 503" in hosted.service.wait_for_log("job retried", kind="review")["detail"]
    assert hosted.statuses(head)[-1]["description"].startswith("Waiting for a source that is unavailable")

    python_index.server.handler = python_index.handle
    assert hosted.status(head) == "failure"
    *before, last = hosted.statuses(head)
    assert {status["status"] for status in before} == {"pending"}
    (comment,) = hosted.repository.comments(number)
    assert "acme::check" in comment["body"]
    assert "unavailable" not in comment["body"]
    assert last["target_url"] == comment["html_url"]


def test_an_index_that_stays_down_fails_the_check_until_that_is_waived(host, python_index, gitea):
    hosted = host(requirements(), "--attempts", 2)
    take_down(python_index)
    head = hosted.repository.commit("bump", requirements("2.0"))
    number = hosted.repository.open_pull("bump")
    assert hosted.status(head) == "failure"
    assert [status["status"] for status in hosted.statuses(head)] == ["pending", "failure"]

    assert hosted.say(number, gitea.owner, "/abibot recheck") == ("+1", "")
    assert hosted.status(head) == "failure"
    assert "success" not in [status["status"] for status in hosted.statuses(head)]

    ids = set(re.findall(r"^- `([0-9a-f]{8})` ", hosted.repository.comments(number)[0]["body"], re.MULTILINE))
    waive = "".join(f"/abibot waive {item} the index is gone\n" for item in ids)
    assert hosted.say(number, gitea.owner, waive) == ("+1", "")
    assert hosted.status(head) == "success"


def test_of_two_sound_pull_requests_the_second_turns_red_when_the_first_is_merged(host):
    hosted = host(requirements())
    repository, service = hosted.repository, hosted.service
    changes = {
        "bump": {"requirements.txt": "# A longer file\n" * 5 + requirements("2.0")["requirements.txt"]},
        "kernels": requirements("1.0", "kernels==0.3\n"),
        "prose": {"NOTES.md": "Hello\n"},
    }
    heads = {branch: repository.commit(branch, files) for branch, files in changes.items()}
    numbers = {branch: repository.open_pull(branch) for branch in changes}
    assert [hosted.status(head) for head in heads.values()] == ["success"] * 3

    repository.commit("main", {"OTHER.md": "Hello\n"})
    service.wait_for_log("job done", kind="push", detail="the push moves no native pin")
    hosted.merge(numbers["bump"])
    service.wait_for_log("job done", kind="push", detail="1 of 2 pull requests to review again")
    wait_for(lambda: hosted.statuses(heads["kernels"])[1:], "the second review")
    assert hosted.status(heads["kernels"]) == "failure"
    (comment,) = repository.comments(numbers["kernels"])
    assert "acme::check" in comment["body"]
    # In the merge it is line 11.
    assert f"/src/commit/{heads['kernels']}/requirements.txt#L6" in comment["body"]
    assert len(hosted.statuses(heads["prose"])) == 1
