"""Slash commands, as a workflow runs them against the stand-in for GitHub."""

import pytest
from support.bot import BREAK, finding_id
from support.example import BREAKING, MENDED
from support.github import refuse
from support.github_state import TOKEN, timestamp
from support.program import CONFIG


@pytest.fixture(autouse=True)
def breaking(bot):
    bot.push(BREAKING)


def reactions(bot):
    return [content for _, content in bot.github.state.reactions]


def test_the_author_may_recheck_and_explain(bot):
    assert bot.say("author", "/abibot recheck") == ""
    assert BREAK in bot.comment()
    assert reactions(bot) == ["eyes", "+1"]
    assert BREAK not in bot.say("author", "/abibot recheck `chat`")
    assert BREAK in bot.comment()
    error = "ImportError: libferry.so.2: cannot open shared object file: No such file or directory"
    reply = bot.say("author", f"/abibot explain\r\n```\r\n{error}\r\n```")
    assert "libferry.so.2" in reply
    assert "was not run" not in reply


def test_try_answers_a_what_if_and_leaves_the_review(bot):
    bot.review("--post")
    review = bot.comment()
    assert f"**{MENDED}**" in bot.say("author", "/abibot try ferry-sys == 1.4.0")
    assert bot.comment() == review


def test_a_waiver_stays_visible_over_later_pushes(bot):
    bot.review("--post")
    bot.say("maintainer", f"/abibot waive `{finding_id(bot.comment())}` batch moves next week")
    bot.push({"README.md": "Later\n"})
    assert bot.review("--post").status == 0
    assert "Reason: batch moves next week (by maintainer)" in bot.comment()
    assert [status["state"] for status in bot.github.state.statuses] == ["failure", "success", "success"]


def test_a_finding_is_explained_waived_and_unwaived_by_its_id(bot):
    bot.review("--post")
    found = finding_id(bot.comment())
    assert "- Evidence: " in bot.say("author", f"/abibot explain `{found}`")
    assert bot.say("maintainer", f"/abibot waive {found} " + "x" * 300) == ""
    assert bot.say("maintainer", f"/abibot unwaive {found}") == ""
    assert "xxx" not in bot.comment()
    assert [status["state"] for status in bot.github.state.statuses] == ["failure", "success", "failure"]


def test_anyone_gets_help_up_to_the_limit_of_a_comment(bot):
    assert bot.say("visitor", "/abibot help\n" * 5).count("`/abibot unwaive ID`") == 5


@pytest.mark.parametrize(("until", "status"), [("2999-01-01", 0), ("2001-01-01", 1)])
def test_a_configured_waiver_shows_until_it_expires(bot, until, status):
    waiver = f"waive: [{{id: '{finding_id(bot.review('--format', 'markdown').out)}', reason: known, until: {until}}}]\n"
    bot.example.project.commit({CONFIG: BREAKING[CONFIG] + waiver})
    assert bot.review("--post").status == status
    assert ("Reason: known" in bot.comment()) == (status == 0)


def test_a_refusal_says_why(bot):
    for user, text, reason in [
        ("visitor", "/abibot recheck", "it needs write access"),
        ("author", "/abibot waive 00000000 mine", "it needs write access"),
        ("visitor", "/abibot try ferry==1.4.0", "it needs write access"),
        ("author", "/abibot fix", "it needs write access"),
        ("author", "/abibot unwaive 00000000", "it needs write access"),
        ("maintainer", "/abibot unwaive 00000000", "no command has waived `00000000` here"),
        ("author", "/abibot explain 00000000", "the review has no finding `00000000`"),
        ("maintainer", "/abibot rechek", "did you mean `/abibot recheck`?"),
        (
            "maintainer",
            "/abibot dance",
            "the commands are `recheck`, `explain`, `try`, `fix`, `waive`, `unwaive` and `help`",
        ),
        ("maintainer", "/abibot recheck chat/cuda12.8", "did you mean `chat/cuda12.9`?"),
        ("maintainer", "/abibot explain", "paste the loader's or linker's error"),
        ("maintainer", "/abibot try ferry-sys>=1", "a range can be tried only for a distribution"),
        ("maintainer", "/abibot try ferry", "`try` takes one or more of `NAME==VERSION`"),
        ("maintainer", "/abibot waive 00000000", "takes a finding's id and a reason"),
        ("maintainer", "/abibot waive 00000000 why", "the review has no finding `00000000`; it has `"),
        ("maintainer", "/abibot waive 00000000 " + "x" * 301, "a reason can have 300 bytes"),
        ("maintainer", "/abibot help\n" * 6, "a comment can have 5 commands"),
    ]:
        assert reason in bot.say(user, text)
        assert reactions(bot)[-1] == "confused"
    assert bot.github.state.statuses == []


def test_bots_quotes_and_code_get_no_answer(bot):
    for user, text in [("other[bot]", "/abibot help"), ("maintainer", "> /abibot help\n\n```\n/abibot help\n```")]:
        assert bot.say(user, text) == ""
    assert bot.github.calls == []


def test_the_rate_of_commands_is_limited_for_each_person(bot):
    state = bot.github.state
    state.writers.add("second")
    state.add_comment(1, "maintainer", "/abibot help")["created_at"] = timestamp(-3700)
    for _ in range(19):
        state.add_comment(1, "maintainer", "/abibot help")
    assert "`/abibot waive ID REASON`" in bot.say("maintainer", "/abibot help")
    assert "one person can give 20 commands an hour" in bot.say("maintainer", "/abibot help")
    assert bot.say("maintainer", "/abibot help") == ""
    assert "`/abibot waive ID REASON`" in bot.say("second", "/abibot help")


def test_a_command_that_runs_twice_has_one_reply(bot):
    environment = bot.workflow("issue_comment", bot.github.comment_event(1, "maintainer", "/abibot"), TOKEN)
    for _ in range(2):
        assert bot.step(environment).status == 0
    assert len(bot.github.state.written_by("robot")) == 1


def test_access_that_the_forge_will_not_tell_is_no_access(bot):
    bot.github.plant("repos/get-collaborator-permission-level", refuse(403))
    assert "the forge does not tell abibot who has that" in bot.say("maintainer", "/abibot recheck")


def test_a_host_that_only_the_pull_request_names_needs_a_maintainers_recheck(bot):
    def name(host):
        pin = f'{{ git = "https://{host}/ferry.git", tag = "v2.0.0" }}'
        bot.push({"Cargo.toml": BREAKING["Cargo.toml"].replace('"=2.0.0"', pin)})
        bot.step(bot.workflow("pull_request", bot.github.event("synchronize", 1), TOKEN))

    # A name under `.example` has no address, so an allowed host gets one step further and no connection is opened.
    asks, allowed = "needs a maintainer's", "no public address of it is known"
    name("new.example")
    assert asks in bot.comment()
    bot.say("author", "/abibot recheck")
    assert asks in bot.comment()
    bot.say("maintainer", "/abibot recheck")
    assert allowed in bot.comment()
    name("new.example")
    assert allowed in bot.comment()
    name("another.example")
    assert asks in bot.comment()
