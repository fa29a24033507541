"""`abibot doctor`."""

import pytest
from support.bot import local_sources
from support.git_server import git_handler
from support.github_state import NAME, TOKEN, WORKFLOW_TOKEN
from support.program import CONFIG
from support.serve import SECRET
from support.server import Response


def doctor(bot, env, *arguments, settings=None):
    """The exit status, and what is not ok."""
    options = ["--api-url", bot.github.api_url, *bot.options(**settings or local_sources(bot.example)), *arguments]
    result = bot.program("doctor", "--format", "json", *options, env={"ABIBOT_WEBHOOK_SECRET": SECRET} | env)
    assert not any(secret in result.out + result.err for secret in (SECRET, TOKEN))
    return result.status, {item["subject"]: item["detail"] for item in result.json["checks"] if item["state"] != "ok"}


def test_an_app_is_told_what_it_lacks(bot):
    app = bot.github.app_environment()
    assert doctor(bot, app, "--repository", NAME) == (0, {})
    assert list(doctor(bot, app, "--repository", "acme/other")[1]) == ["repository"]
    bot.example.project.commit({CONFIG: "fail_om: never\n"})
    assert "did you mean `fail_on`" in doctor(bot, app, "--repository", NAME)[1][CONFIG]
    bot.github.state.permissions["checks"] = "read"
    assert doctor(bot, app) == (1, {"credentials": "the App lacks the permission `checks: write`"})


@pytest.mark.parametrize(
    ("env", "status", "words"),
    [
        ({}, 3, "none are set"),
        ({"ABIBOT_TOKEN": "a-revoked-token"}, 1, "HTTP 401: Bad credentials"),
        ({"GITHUB_TOKEN": WORKFLOW_TOKEN}, 3, "does not say whose token this is"),
        ({"ABIBOT_TOKEN_FILE": TOKEN}, 1, "ABIBOT_TOKEN_FILE: "),
        ({"ABIBOT_APP_ID": "1"}, 1, "needs both ABIBOT_APP_ID and ABIBOT_APP_KEY_FILE"),
        ({"ABIBOT_APP_ID": "1", "ABIBOT_APP_KEY": TOKEN}, 1, "RSA private key"),
    ],
)
def test_credentials_that_cannot_post_are_named(bot, env, status, words):
    found, problems = doctor(bot, env)
    (detail,) = problems.values()
    assert found == status
    assert words in detail


def test_each_source_is_tried(bot, http_server, refusing_url, tmp_path):
    token = tmp_path / "token"
    token.write_text(f"\ufeff{TOKEN}\r\n")
    settings = local_sources(bot.example, registry=http_server(lambda _: Response(401)).url)
    settings["libraries"]["ferry"] = {"git": http_server(git_handler(bot.example.sdk.path)).url + "/ferry.git"}
    settings["sources"] |= {
        "python": [refusing_url],
        "cargo": http_server(lambda _: Response(404)).url,
    }
    status, problems = doctor(bot, {"ABIBOT_TOKEN_FILE": str(token)}, settings=settings)
    assert (status, sorted(problems)) == (1, ["Cargo index", "Python index"])
    assert doctor(bot, {"ABIBOT_TOKEN_FILE": str(token)}, "--offline", settings=settings)[0] == 3
