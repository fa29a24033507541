"""Holds the README and the pages under docs/ to the program."""

import re

import pytest
import yaml
from support import acme
from support.bot import local_sources
from support.example import BREAKING, FILES
from support.program import PROGRAM, ROOT, clean_environment
from support.server import Response
from support.tools import run

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", FILES / "README.md", *sorted(DOCS.glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def test_the_tutorial_runs_and_prints_what_it_shows(tmp_path):
    """An `sh` block has to succeed. A `console` block has one command, and `…` stands for any output."""
    script, shown = ["exec 2>&1"], []
    for kind, text in FENCE.findall((DOCS / "tutorial.md").read_text()):
        if kind == "sh":
            script += ["set -e", "{", text, "} >/dev/null", "set +e"]
        elif kind == "console":
            command, output = text.removeprefix("$ ").split("\n", 1)
            script += [command, r"printf '\0'"]
            shown.append(output)
    env = clean_environment(tmp_path) | {"TMPDIR": str(tmp_path)}
    env["PATH"] = f"{PROGRAM.parent}:{env['PATH']}"
    *printed, rest = run("bash", "-c", "\n".join(script), cwd=ROOT, env=env).stdout.split("\0")
    assert shown and (len(printed), rest) == (len(shown), "")
    for expected, output in zip(shown, printed, strict=True):
        # The page wraps long lines.
        parts = [re.escape(" ".join(part.split())) for part in expected.split("…")]
        assert re.fullmatch(".*".join(parts), " ".join(output.split())), output


def test_the_readme_shows_the_comment_on_the_example(abibot, example):
    example.project.commit(BREAKING)
    review = ["review", "--repo", example.project.path, "--base", example.base, "--offline", "--format", "markdown"]
    comment = abibot(*review, "--config", abibot.config(example.settings())).out.splitlines()
    quoted = re.findall(r"^> (.*)", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert quoted and [line for line in quoted if line not in comment] == []


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_somewhere_and_the_readme_leads_to_every_page():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", FENCE.sub("", page.read_text())):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name})" not in readme] == []


def keys_in(value):
    if isinstance(value, list):
        return {key for item in value for key in keys_in(item)}
    if isinstance(value, dict):
        return {*value, *keys_in([item for key, item in value.items() if key != "args"])}
    return set()


def test_every_key_that_is_printed_is_described(abibot, example, python_index, http_server):
    example.project.commit(BREAKING)
    acme.add_releases(python_index)
    wheel = python_index.add("kernels", "1.0", acme.extension("kernels", "old"), ["acme"])
    settings = local_sources(example, http_server(lambda _: Response(404)).url)
    settings["sources"]["python"] = [python_index.url]
    settings["libraries"]["acme"] = acme.CATALOGUE_ENTRY
    options = ["--config", abibot.config(settings), "--format", "json"]
    calls = [
        ["review", "--base", example.base],
        ["check"],
        ["pins"],
        ["stale"],
        ["headers", FILES / "sdk/1.4.0/include", FILES / "sdk/v2.0.0/include"],
        ["wheel", wheel, "--with", "acme==2.0"],
        ["match", wheel, "--against", "acme"],
        ["doctor", "--offline"],
    ]
    printed = keys_in([abibot(*call, *options, cwd=example.project.path).json for call in calls])
    assert {"differences", "installs", "latest_compatible", "impact", "fits"} - printed == set()
    assert printed - set(re.findall(r"`(\w+)`", (DOCS / "json.md").read_text())) == set()


@pytest.mark.parametrize("page", ["configuration", "catalogue"])
def test_every_key_of_the_configuration_is_described(page):
    example = yaml.safe_load((ROOT / "config/example.yaml").read_text())
    library_keys = {key for entry in example["libraries"].values() for key in entry}
    keys = library_keys if page == "catalogue" else {*example, *keys_in(list(example["targets"].values()))}
    described = set(re.findall(r"`(\w+)[`.]", (DOCS / f"{page}.md").read_text()))
    assert keys - described == set()
