"""Text stays text, and secrets stay secret."""

import base64
import json
import math
import re
from html.parser import HTMLParser
from pathlib import Path

from support.bot import BREAK, finding_id
from support.example import BREAKING, CONTEXT
from support.git_server import git_handler
from support.github import answer, refuse
from support.github_state import READ_ONLY_TOKEN, TOKEN
from support.serve import SECRET
from support.server import Response
from support.tools import output_of, require_tool

MARKUP = (
    "x`</details><img src=planted> @planted [planted](//planted.example) **planted** | ##[error]planted $(planted) #1"
)


class Rendered(HTMLParser):
    """Markdown as GitHub's own renderer reads it: the elements, and the text outside code."""

    def __init__(self, markdown):
        super().__init__()
        self.elements, self.prose, self.open = [], [], []
        command = [require_tool("cmark-gfm"), "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"]
        self.feed(output_of(*command, input=markdown))

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        self.open += [tag] * (tag not in ("br", "hr"))

    def handle_startendtag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.prose += [data] * ("code" not in self.open)


def assert_only_text(markdown, own_site):
    assert "planted" in markdown
    page = Rendered(markdown)
    assert page.open == []
    for tag, attributes in page.elements:
        assert tag != "img"
        assert attributes.get("href", own_site).startswith(own_site)
    # Emphasis or a link would make the word a piece of text on its own.
    assert "planted" not in page.prose
    assert not re.search(r"@\w|#\d", "".join(page.prose))


def planted_files():
    text = json.dumps(MARKUP + "\n::error::planted\n/abibot help")
    group = f"{text}:\n  ferry_ref: 1.4.0\n  cpu:\n    runtime_image: {text}\n    runtime_image_tag: '1'\n"
    return BREAKING | {
        CONTEXT: BREAKING[CONTEXT] + group + f"other:\n  ferry_ref: {text}\n  cpu: {{}}\n",
        "Cargo.toml": BREAKING["Cargo.toml"].rstrip() + f" # ``` {MARKUP}\n",
        f"{MARKUP.replace('/', '')}\n::error::planted/Cargo.toml": "[dependencies\nferry-sys",
    }


def test_text_from_a_pull_request_adds_no_markup(bot):
    state, app = bot.github.state, bot.github.app_environment()
    bot.push(planted_files())
    assert bot.review("--post", env=app).status == 1
    texts = [bot.comment(), state.check_runs[-1]["output"]["summary"], state.line_comments[0]["body"]]
    for command in (MARKUP, f"recheck {MARKUP.replace(' ', '')}", f"explain {MARKUP}\nundefined symbol: {MARKUP}"):
        texts.append(bot.say("maintainer", f"/abibot {command} planted", app))
    bot.say("maintainer", f"/abibot waive {finding_id(bot.comment())} --> {MARKUP}", app)
    assert "Waived" in bot.comment()
    for text in (*texts, bot.comment()):
        assert_only_text(text, bot.github.server.url)


def test_text_from_a_pull_request_adds_no_workflow_command(bot):
    bot.push(planted_files())
    env = bot.pull_workflow(READ_ONLY_TOKEN)
    for form in ("text", "markdown", "json"):
        result = bot.step(env, "--format", form)
        output = result.out + result.err
        commands = [line for line in output.splitlines() if line.lstrip().startswith("::")]
        assert commands
        assert all(re.match(r"::\w+ file=(Cargo.toml|container/context.yaml),", line) for line in commands), commands
        assert "planted" in output
        assert "##[" not in output
    assert result.json["verdict"] == "error"
    assert_only_text(Path(env["GITHUB_STEP_SUMMARY"]).read_text(), bot.github.server.url)


def credentials_seen(server):
    headers = {request.headers["Authorization"] for request in server.requests} - {None}
    words = [header.split() for header in headers]
    return {base64.b64decode(value).decode().split(":")[1] if kind == "Basic" else value for kind, value in words}


def test_each_credential_goes_to_its_own_host(bot, http_server):
    private, public = (http_server(git_handler(bot.example.sdk.path)) for _ in range(2))
    unlisted = http_server(git_handler(bot.example.sdk.path))
    settings = {
        "libraries": {"ferry": {"git": f"{private.url}/ferry.git"}},
        "credentials": [{"host": private.host, "secret_env": "SDK_TOKEN"}],
        "allow_hosts": [public.host],
    }
    env = {"ABIBOT_TOKEN": TOKEN, "SDK_TOKEN": "token-of-the-sdk"}
    for server, words in ((public, "does not compile"), (unlisted, "allow_hosts")):
        pin = f'{{ git = "{server.url}/ferry.git", tag = "v2.0.0" }}'
        bot.push(BREAKING | {"Cargo.toml": BREAKING["Cargo.toml"].replace('"=2.0.0"', pin)})
        bot.review("--post", env=env, **settings)
        assert words in bot.comment()
    assert credentials_seen(bot.github.server) == {TOKEN}
    assert credentials_seen(private) == {"token-of-the-sdk"}
    assert credentials_seen(public) == set()

    # Nor does the forge lead abibot elsewhere, by a link to the next page or by a redirect.
    elsewhere = f"{unlisted.url}/api/v3/repos/acme/product/issues/1/comments?page=1"
    bot.github.plant("issues/list-comments", lambda _: answer(200, [], Link=f'<{elsewhere}>; rel="next"'))
    assert bot.review("--post", env=env, **settings).status == 3
    bot.github.plant("issues/list-comments", lambda _: Response(307, b"", {"Location": elsewhere}), math.inf)
    assert bot.review("--post", env=env, **settings).status == 3
    assert unlisted.requests == []


def test_a_secret_that_comes_back_reaches_no_log_or_comment(bot, serve, http_server):
    secrets = [TOKEN, SECRET, "token_of_the_index"]
    credentials = [{"host": http_server(lambda _: None).host, "secret_env": "INDEX_TOKEN", "repositories": ["*"]}]
    arguments = ["--api-url", bot.github.api_url, "--attempts", "1", *bot.options(credentials=credentials)]
    service = serve(*arguments, token=TOKEN, env={"INDEX_TOKEN": secrets[2]})

    def deliver():
        service.deliver("pull_request", bot.github.event("synchronize", 1))
        service.wait_until_idle()
        state = bot.github.state
        written = json.dumps([state.comments, state.line_comments, state.statuses]) + service.log_file.read_text()
        assert [secret for secret in secrets if secret in written.replace("\\", "")] == []

    echo = " ".join(secrets)
    bot.push(BREAKING | {"Cargo.toml": BREAKING["Cargo.toml"].rstrip() + f" # {echo}\n"})
    deliver()
    assert BREAK in bot.comment()
    bot.push({CONTEXT: BREAKING[CONTEXT].replace("v2.0.0", "-".join(secrets))})
    deliver()
    assert "(secret)-(secret)-(secret)" in bot.comment()
    bot.push(BREAKING)
    bot.github.plant("pulls/get", refuse(400, f"Bad request: {echo}"))
    deliver()
    assert "Bad request: (secret) (secret) (secret)" in bot.comment()
