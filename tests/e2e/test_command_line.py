"""What every command shares: help, completion, the manual, and the exit status of a wrong call."""

import re
import subprocess

import pytest
from support.program import ROOT

COMMANDS = ["review", "pins", "headers", "wheel", "explain", "match", "stale", "serve", "init", "doctor"]
COMMANDS += ["register", "check"]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_option_is_in_the_manual_and_the_docs(abibot, command):
    options = set(re.findall(r"--[a-z][a-z-]+", abibot(command, "--help").out)) - {"--help"}
    manual = abibot("manual").out.replace("\\-", "-")
    docs = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    assert options
    assert [option for option in options if option not in manual or option not in docs] == []


def test_bash_completes_commands_and_options(abibot):
    def completed(*words):
        call = f"COMP_WORDS=(abibot {' '.join(words)}); COMP_CWORD={len(words)}; _abibot; echo ${{COMPREPLY[*]}}"
        script = abibot("completion", "bash").out + "\n" + call
        return subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True).stdout.split()

    assert completed("rev") == ["review"]
    assert completed("wheel", "--bu") == ["--built-with"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["review", "--format", "xml"], "xml"),
        (["headers", "absent.h", "other.h"], "absent.h"),
        (["headers", "1", "2", "--library", "absent"], "--library absent"),
        (["wheel", "./absent.whl", "--offline"], "absent.whl"),
        (["pins", "--repo", "absent"], "absent"),
        (["explain", "--config", "absent.yaml"], "absent.yaml"),
    ],
)
def test_a_wrong_call_is_status_2_and_names_the_cause(abibot, arguments, named):
    result = abibot(*arguments)
    assert (result.status, result.out) == (2, "")
    assert named in result.err


def test_headers_compares_revisions_and_its_status_tells_the_outcome(abibot, repository):
    for text in ("int f(int);", "int f(int); int g(void);", "int g(void);", "int g(void"):
        repository.commit({"include/api.h": text, "src/private.h": f"int size{len(text)}(void);"})

    def status(old, new):
        return abibot("headers", old, new, "--git", repository.path, "--path", "include").status

    assert [status("HEAD~3", "HEAD~2"), status("HEAD~2", "HEAD~1"), status("HEAD~1", "HEAD")] == [0, 1, 3]


def test_headers_takes_a_catalogue_entry_whose_versioned_types_may_change_in_an_upgrade(abibot, repository):
    for tag, fields in (("r1.0", "a"), ("r1.1", "a, b")):
        text = f"struct attr {{ long {fields}; }};\n#ifdef ON\nint f(struct attr*);\n#endif\n"
        repository.git("tag", tag, repository.commit({"include/api.h": text, "src/private.h": "#error private"}))
    entry = {"git": repository.path, "tags": "r{version}", "headers": "include", "defines": "ON"}

    def status(old, new, **more):
        config = abibot.config({"libraries": {"acme": entry | more}})
        return abibot("headers", old, new, "--library", "acme", "--config", config, "--offline").status

    assert status("1.0", "1.1") == 1
    assert status("1.0", "1.1", versioned="at*") == 0
    assert status("1.1", "1.0", versioned="at*") == 1
