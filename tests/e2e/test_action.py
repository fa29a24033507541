"""abibot in a workflow: the checkout that Actions makes, a fork's token, and the Action's own script."""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support.action import run_action
from support.bot import BREAK, local_sources
from support.example import BREAKING, MENDING
from support.files import write_files, write_programs
from support.github_state import READ_ONLY_TOKEN, WORKFLOW_TOKEN
from support.program import CONFIG, PROGRAM, ROOT
from support.repository import Repository
from support.server import Response, folder_handler
from support.tools import output_of, require_bubblewrap, require_tool


def checkout(bot, depth, *options):
    """As actions/checkout does it: the trial merge of pull request 1, by its ref."""
    project = bot.example.project
    project.commit({"README.md": "The base has moved on.\n"})
    project.git("checkout", "--quiet", "--detach")
    project.git("merge", "--quiet", "--no-ff", "--no-edit", "refs/pull/1/head")
    project.git("update-ref", "refs/pull/1/merge", "HEAD")
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("checkout", "--quiet", "main")
    workspace = Repository(bot.program.home / "workspace")
    workspace.git("remote", "add", "origin", f"file://{project.path}")
    workspace.git("fetch", "--quiet", f"--depth={depth}", *options, "origin", "refs/pull/1/merge")
    workspace.git("checkout", "--quiet", "FETCH_HEAD")
    return workspace.path


def fetched(bot):
    return any(".git/" in request.path for request in bot.github.server.requests)


@pytest.mark.parametrize(("depth", "options"), [(1, []), (2, []), (2, ["--filter=blob:none"])])
def test_any_checkout_serves_and_one_of_depth_two_needs_no_fetch(bot, depth, options):
    bot.push({"README.txt": "An earlier commit\n"})
    head = bot.push(BREAKING)
    env = bot.pull_workflow()
    result = bot.step(env, cwd=checkout(bot, depth, *options))
    assert result.status == 1, result.err
    assert BREAK in bot.comment()
    assert bot.github.state.check_runs[-1]["head_sha"] == head
    assert fetched(bot) == ((depth, options) != (2, []))
    assert "::error" not in result.out
    assert Path(env["GITHUB_OUTPUT"]).read_text() == "verdict=error\nblocks=true\n"


def test_a_trial_merge_that_is_behind_the_base_is_not_trusted(bot):
    bot.push(BREAKING)
    workspace = checkout(bot, 2)
    tip = bot.example.project.commit({"README.md": "The base has moved again.\n"})
    assert bot.step(bot.pull_workflow(), "--format", "json", cwd=workspace).json["base"] == tip


@pytest.mark.parametrize("shallow", [True, False])
def test_an_annotation_has_the_line_of_the_head_and_not_of_the_merge(bot, shallow):
    bot.push(BREAKING)
    project = bot.example.project
    project.commit({"Cargo.toml": "# A longer file\n" * 20 + (project.path / "Cargo.toml").read_text()})
    bot.step(bot.pull_workflow(), cwd=checkout(bot, 2) if shallow else None)
    (annotations,) = bot.github.state.annotations.values()
    assert (annotations[0]["path"], annotations[0]["start_line"]) == ("Cargo.toml", 7)


def test_a_push_to_the_base_has_its_pull_requests_reviewed_again(bot):
    head = bot.push(BREAKING)
    bot.push({"README.txt": "Hello\n"}, 2)

    def runs_after(files):
        push = {"ref": "refs/heads/main", "before": bot.example.project.git("rev-parse", "main")}
        push["after"] = bot.example.project.commit(files)
        result = bot.step(bot.workflow("push", bot.github.event("", **push), WORKFLOW_TOKEN))
        assert result.status == 0, result.err
        return [(run["head_sha"], run["conclusion"]) for run in bot.github.state.check_runs]

    assert runs_after({"README.md": "Hello\n"}) == []
    assert runs_after({CONFIG: BREAKING[CONFIG] + "fail_on: never\n"}) == [(head, "neutral")]


def test_a_checkout_that_cannot_serve_says_what_to_set(bot):
    bot.push(BREAKING)
    result = bot.program("review", "--pr", "--offline", *bot.options(), env=bot.pull_workflow(), cwd=checkout(bot, 1))
    assert result.status == 3
    assert "set `fetch-depth: 2` on actions/checkout" in result.err


def test_a_read_only_token_falls_back_to_the_summary_and_annotations(bot):
    bot.push(BREAKING)
    env = bot.pull_workflow(READ_ONLY_TOKEN)
    result = bot.step(env)
    assert result.status == 1
    assert "the comment was not posted" in result.err
    assert BREAK in Path(env["GITHUB_STEP_SUMMARY"]).read_text()
    assert re.search(r"^::error file=Cargo.toml,line=7,title=ferry-sys .*::.*%0AFix: ", result.out, re.MULTILINE)


def test_a_wrong_call_says_what_is_missing(bot):
    for arguments, message in [
        (["--pr"], "--pr needs a URL, except in a workflow"),
        (["--post"], "--post needs --pr"),
        (["--pr", "12"], "`12` is not the address of a pull request"),
        (["--post", "--pr", f"{bot.github.server.url}/acme/product/pull/1"], "--post needs ABIBOT_TOKEN"),
    ]:
        result = bot.program("review", "--offline", *arguments)
        assert result.status == 2
        assert message in result.err


@pytest.mark.parametrize(("fail_on", "status"), [("error", 1), ("never", 0)])
def test_the_step_fails_as_fail_on_says(bot, fail_on, status):
    bot.push(BREAKING)
    (bot.program.home / "abibot-cache").symlink_to(bot.cache)
    env = bot.pull_workflow() | {"PATH": f"{PROGRAM.parent}:{os.defpath}"}
    assert run_action(bot, env, config=bot.options(fail_on=fail_on)[1]).returncode == status
    assert BREAK in bot.comment()


@pytest.mark.parametrize(("fail_on", "status", "conclusion"), [("error", 1, "failure"), ("never", 0, "neutral")])
def test_the_step_fails_while_a_source_is_unavailable(bot, http_server, fail_on, status, conclusion):
    bot.push(MENDING)
    sources = bot.example.settings()["sources"] | {
        "images": {"registry.example": http_server(lambda _: Response(503)).url}
    }
    config = bot.options(fail_on=fail_on, sources=sources, images={})[1]
    env = bot.pull_workflow() | {"PATH": f"{PROGRAM.parent}:{os.defpath}"}
    assert run_action(bot, env, config=config).returncode == status
    assert bot.github.state.check_runs[-1]["conclusion"] == conclusion


def test_a_push_fills_the_cache_and_passes_whatever_the_branch_holds(bot):
    project, cache = bot.example.project, bot.program.home / "abibot-cache"
    push = bot.github.event("", ref="refs/heads/main", after=project.commit(BREAKING))
    env = bot.workflow("push", push, WORKFLOW_TOKEN) | {"PATH": f"{PROGRAM.parent}:{os.defpath}"}
    done = run_action(bot, env, cwd=project.path, config=bot.options()[1])
    assert done.returncode == 0, done.stderr
    assert any(b"wrapper.cpp" in entry.read_bytes() for entry in (cache / "entries").iterdir() if entry.is_file())


@pytest.mark.parametrize("event", ["pull_request", "push", "schedule"])
def test_release_pages_are_read_with_the_token(bot, http_server, event):
    forge = bot.github.server.handler
    bot.github.server.handler = lambda each: Response(200, b"[]") if each.path.endswith("/releases") else forge(each)
    project = bot.example.project
    bot.push(BREAKING)
    if event == "pull_request":
        env = bot.pull_workflow()
    else:
        push = bot.github.event("", ref="refs/heads/main", after=project.commit(BREAKING))
        env = bot.workflow(event, push, WORKFLOW_TOKEN)
    settings = local_sources(bot.example, http_server(lambda _: Response(404)).url)
    settings["sources"]["python"] = [f"{bot.github.api_url}/repos/acme/wheels/releases"]
    env["PATH"] = f"{PROGRAM.parent}:{os.defpath}"
    command = "stale" if event == "schedule" else "review"
    done = run_action(bot, env, cwd=project.path, config=bot.program.config(settings), command=command)
    assert done.returncode == (event == "pull_request"), done.stderr
    logins = {each.headers["Authorization"] for each in bot.github.server.requests if each.path.endswith("/releases")}
    assert logins == {"Basic " + base64.b64encode(f"x-access-token:{WORKFLOW_TOKEN}".encode()).decode()}


def test_a_container_gets_what_the_configuration_names_and_no_more(bot, http_server, tmp_path):
    require_bubblewrap()
    bot.push(BREAKING)
    outside = tmp_path / "outside"
    settings = bot.example.settings(stated_images=True)
    settings["credentials"] = [
        {"host": "one.example", "secret_env": "INDEX_LOGIN"},
        {"host": "two.example", "secret_file": "login"},
    ]
    docker = f'#!/bin/sh\nexec {sys.executable} {ROOT}/tests/e2e/support/docker_program.py "$@"\n'
    files = {"a $(b).yaml": json.dumps(settings), "login": "from a file", "docker/config.json": "{}", "unnamed": ""}
    write_files(outside, files)
    write_programs(outside / "bin", {"docker": docker})
    passed = {"INDEX_LOGIN": "from a variable", "https_proxy": http_server(lambda _: None).url, "no_proxy": "127.0.0.1"}
    env = bot.pull_workflow() | passed | {"UNNAMED": "1", "DOCKER_CONFIG": str(outside / "docker")}
    env |= {"PATH": f"{outside}/bin:{os.defpath}", "IMAGE_PROGRAM": str(PROGRAM), "IMAGE_LOG": str(tmp_path / "log")}
    workspace = bot.program.home / "workspace"
    workspace.mkdir()

    done = run_action(bot, env, cwd=workspace, image="registry.example/abibot", config=outside / "a $(b).yaml")
    assert done.returncode == 1, done.stderr
    assert BREAK in bot.comment()
    given = json.loads((tmp_path / "log").read_text())
    assert passed.items() <= given["variables"].items() and "UNNAMED" not in given["variables"]
    assert {path for path in given["paths"] if path.startswith(str(outside))} == {
        str(outside / name) for name in files if name != "unnamed"
    }
    assert not any(secret in word for word in given["words"] for secret in (WORKFLOW_TOKEN, "from a variable"))


def test_an_unknown_command_is_refused(bot):
    bot.push({})
    done = run_action(bot, bot.pull_workflow() | {"PATH": f"{PROGRAM.parent}:{os.defpath}"}, command="other")
    assert (done.returncode, done.stdout) == (2, "::error::the input 'command' is 'review' or 'stale'\n")


@pytest.fixture
def mirror(tmp_path, http_server, abibot):
    """A release whose program only says that it ran, with the archive's checksum and the address of the releases."""
    version = abibot("--version").out.split()[1]
    write_programs(tmp_path / "tree/bin", {"abibot": "#!/bin/sh\necho ran\n"})
    (tmp_path / f"releases/v{version}").mkdir(parents=True)
    archive = tmp_path / f"releases/v{version}/abibot-{version}-linux-{os.uname().machine}.tar.gz"
    output_of("tar", "-czf", archive, "-C", tmp_path, "tree")
    sums = output_of("sha256sum", archive.name, cwd=archive.parent)
    archive.with_name("SHA256SUMS").write_text(sums)
    return archive, sums.split()[0], http_server(folder_handler(tmp_path / "releases")).url


@pytest.mark.parametrize("fault", ["changed", "unlisted", "not the pinned one", "absent"])
def test_an_archive_that_cannot_be_verified_is_not_run(bot, mirror, fault):
    archive, checksum, url = mirror
    bot.push({})
    env = bot.pull_workflow() | {"PATH": os.defpath}
    assert "ran" in run_action(bot, env, releases=url, sha256=f"sha256:{checksum.upper()} ").stdout.split()
    if fault == "changed":
        archive.write_bytes(archive.read_bytes() + bytes(512))
    elif fault == "unlisted":
        archive.with_name("SHA256SUMS").write_text(f"{checksum}  another.tar.gz\n")
    elif fault == "absent":
        archive.unlink()
    done = run_action(bot, env, releases=url, sha256="0" * 64 if fault == "not the pinned one" else "")
    assert done.returncode == 2 and "ran" not in done.stdout.split()
    assert ("cannot download" if fault == "absent" else "has the checksum") in done.stdout


def test_init_writes_a_workflow_that_actionlint_accepts_with_the_action(abibot, repository):
    shutil.copytree(ROOT / "deploy/action", repository.path / "action")
    repository.git("update-ref", "refs/remotes/origin/trunk", repository.commit({}))
    repository.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    init = ["init", "--repo", repository.path, "--workflow"]
    assert [abibot(*init, copy).status for copy in ("acme", "acme/abibot@a b", "acme/abibot@v1")] == [2, 2, 0]
    assert "not from a release" in abibot(*init).err
    file = repository.path / ".github/workflows/abibot.yml"
    assert 'branches: ["trunk"]' in file.read_text()

    # Of a local action, actionlint checks the metadata and the inputs too.
    file.write_text(file.read_text().replace("uses: acme/abibot/deploy/action@v1", "uses: ./action"))
    assert "exists already" in abibot(*init, "acme/abibot@v1").err
    assert "uses: ./action" in file.read_text()
    done = subprocess.run([require_tool("actionlint"), file], cwd=repository.path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
    steps = yaml.safe_load((ROOT / "deploy/action/action.yml").read_text())["runs"]["steps"]
    assert "${{" not in json.dumps([step.get("run") for step in steps])
