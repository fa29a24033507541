"""`abibot review` on the example: an SDK, its crate and its wheel."""

import re
import subprocess

import pytest
from support.example import BREAKING, CONTEXT, FILES, MENDING, demo, project_files
from support.files import files_in
from support.program import CONFIG

BATCH = ["batch/cuda12.9", "batch/cuda13.0"]
CHAT = ["chat/cuda12.9", "chat/cuda13.0"]


@pytest.fixture
def review(abibot, example):
    """Commits the files, and reviews that commit against the one before."""

    def run(files, *options, stated_images=True, **settings):
        example.project.commit(files)
        config = abibot.config(example.settings(stated_images) | settings)
        revisions = ["--repo", example.project.path, "--base", "HEAD^", "--head", "HEAD"]
        return abibot("review", *revisions, "--offline", "--config", config, *(options or ["--format", "json"]))

    return run


def compiles(example, crate, sdk):
    """g++'s own answer."""
    example.sdk.git("checkout", "--quiet", sdk)
    source = example.sdk.git("show", f"{crate}:rust/wrapper.cpp")
    command = ["g++", "-std=c++17", "-fsyntax-only", "-I", example.sdk.path / "include", "-x", "c++", "-"]
    return subprocess.run(command, input=source, text=True, capture_output=True).returncode == 0


def test_a_crate_that_is_ahead_of_one_sdk_breaks_that_group_alone(review, example):
    result = review(BREAKING)

    assert result.status == 1
    [error] = result.findings()
    assert (error["rule"], error["targets"]) == ("binding-does-not-compile", BATCH)
    assert (error["location"]["file"], error["location"]["line"]) == ("Cargo.toml", 7)
    assert "2 compile errors, the first at `wrapper.cpp:6`" in error["message"]
    assert error["fix"] == "Pin `ferry-sys =1.4.0`."
    assert [(edit["before"], edit["after"]) for edit in error["suggestions"]] == [("=2.0.0", "=1.4.0")]
    assert {target for f in result.findings("fixed") for target in f["targets"]} == set(CHAT)
    assert not compiles(example, crate="v2.0.0", sdk="1.4.0")
    assert compiles(example, crate="1.4.0", sdk="1.4.0") and compiles(example, crate="1.4.0", sdk="v2.0.0")


def test_one_error_of_two_groups_is_said_once_with_one_fix(review):
    [error] = review(project_files(crate="2.0.0")).findings()

    assert error["targets"] == BATCH + CHAT
    assert error["fix"] == "Pin `ferry-sys =1.4.0`."


def test_a_wheel_follows_its_sdk_in_each_cuda_variant(review, example, python_index):
    for name in ("ferry-cu12", "ferry-cu13"):
        for version in ("1.4.0", "2.0.0"):
            python_index.add(name, version, {"ferry/__init__.py": b""})
    sources = {"cargo": str(example.crates), "python": [str(python_index.folder)]}

    plan = review(BREAKING, stated_images=False, sources=sources).json["plan"]

    assert re.findall(r"(?m)^\+[^+].*", plan["patch"]) == ["+  ferry_ref: v2.0.0", '+batch = ["ferry==2.0.0"]']
    assert not plan["remain"]


def test_later_sdks_are_tried_unless_no_wheel_can_follow_them(review, example):
    example.sdk.commit({"NEWS": "Faster.\n"}, tag="v2.0.1")

    def passed_over(**sources):
        example.project.commit(project_files())
        [error] = review(BREAKING, stated_images=False, sources={"cargo": str(example.crates), **sources}).findings()
        assert error["fix"] == "Pin `ferry-sys =1.4.0`."
        return [line for line in error["details"] if line.startswith("Not the ferry SDK")]

    [offline] = passed_over()
    assert "`v2.0.0`" in offline and offline.endswith("would be unchecked. Later releases were not tried.")
    assert "`v2.0.1`" in passed_over(python=[str(example.wheels)])[1]


def test_the_comment_leads_with_the_verdict_and_has_each_variants_command(review):
    comment = review(BREAKING, "--format", "markdown", stated_images=False).out

    assert comment.startswith("**`ferry-sys =2.0.0` does not compile for batch. chat is fixed.**")
    assert "| chat | 12.9, 13.0 | 1.4.0 → **v2.0.0** | 1.4.0 → **2.0.0** | 2.0.0 | ✅ fixed |" in comment
    assert "`unsigned int` → `size_t`" in comment
    assert "cargo clean -p ferry-sys" in comment
    for tag, wheel in (("0.5-cu129", "ferry-cu12"), ("0.5-cu130", "ferry-cu13")):
        command = f"docker run --rm --entrypoint sh registry.example/chat:{tag} -c 'python3 -m pip show {wheel} "
        assert re.search(f"{command}.*\n# expect: if sound, Version: 2.0.0", comment)


def test_the_suggested_pin_makes_the_review_green(review):
    result = review(MENDING)

    assert (result.status, result.json["verdict"], result.json["unchecked"]) == (0, "ok", [])
    assert [f["rule"] for f in result.findings(severity="note")] == ["header-change"]


def test_an_unread_image_is_never_green(review):
    result = review(MENDING, stated_images=False)

    assert (result.status, result.json["verdict"]) == (3, "incomplete")
    assert [item["targets"] for item in result.json["unchecked"]] == [[target] for target in CHAT]


def test_an_sdk_that_leaves_its_wheel_behind_is_a_skew(review):
    context = project_files()[CONTEXT].replace("1.4.0\n", "v2.0.0\n")
    errors = review({CONTEXT: context}).findings()

    assert {(f["rule"], tuple(f["targets"])) for f in errors} == {("sdk-runtime-skew", tuple(BATCH))}
    assert errors[0]["location"]["file"] == CONTEXT
    assert errors[0]["fix"] == "Use the ferry SDK `1.4.0`."
    assert any("stated" in sentence for sentence in errors[0]["evidence"])


def test_a_skew_that_nothing_uses_is_a_warning(review, example):
    example.project.commit({"Cargo.toml": None})
    result = review({CONTEXT: project_files()[CONTEXT].replace("1.4.0\n", "v2.0.0\n")})

    assert (result.status, result.json["verdict"]) == (0, "warning")
    assert [(f["rule"], f["targets"]) for f in result.findings(severity="warning")] == [("sdk-runtime-skew", BATCH)]


@pytest.mark.parametrize(
    "change",
    [
        {"src/main.rs": "fn main() {}\n"},
        {"Cargo.toml": project_files()["Cargo.toml"] + 'serde = "1"\n'},
        {CONTEXT: "# The images.\n\n" + project_files()[CONTEXT].replace("1.4.0", '"1.4.0"')},
    ],
    ids=["source", "another crate", "spelling"],
)
def test_a_change_that_moves_no_native_pin_says_nothing(review, change):
    result = review(change)

    assert (result.status, result.json["verdict"]) == (0, "ok")
    assert result.json["findings"] == result.json["unchecked"] == result.json["verify"] == []


@pytest.mark.parametrize(
    ("change", "what", "reason"),
    [
        (project_files(chat_sdk="v2.0.1"), "v2.0.1", "no tag, branch or commit `v2.0.1`; the nearest tag is `v2.0.0`"),
        (project_files(crate="3.0.0"), "ferry-sys =3.0.0", "has no tag for version 3.0.0"),
        ({"Cargo.toml": '[dependencies]\nferry-sys = "=2.0.0\n'}, "Cargo.toml:2", "string"),
        ({CONTEXT: project_files()[CONTEXT] + "extra: [\n"}, CONTEXT, "sequence"),
    ],
    ids=["unknown tag", "unknown crate", "malformed TOML", "malformed YAML"],
)
def test_bad_input_is_named_and_fixes_nothing(review, change, what, reason):
    result = review(change)

    assert (result.status, result.json["verdict"]) == (3, "incomplete")
    assert any(what in item["what"] and reason in item["reason"] for item in result.json["unchecked"]), result.out
    assert result.findings("fixed") == []


def test_a_waiver_counts_only_from_the_base_commit(review, example):
    [error] = review(BREAKING).findings()
    waiver = {CONFIG: BREAKING[CONFIG] + f'waive:\n  - {{id: "{error["id"]}", reason: batch is not built}}\n'}

    example.project.commit(project_files())
    assert review(BREAKING | waiver).status == 1

    example.project.commit(project_files() | waiver)
    result = review(BREAKING | waiver)
    assert result.status == 0
    assert result.findings()[0]["waived"] == "batch is not built"


def test_a_build_script_is_never_run(review, example, tmp_path):
    trace = tmp_path / "ran"
    example.sdk.commit({"rust/build.rs": f'fn main() {{ std::fs::write("{trace}", "").unwrap(); }}\n'}, tag="v2.0.1")

    assert [f["rule"] for f in review(project_files(crate="2.0.1")).findings()] == ["binding-does-not-compile"]
    assert not trace.exists()


def test_a_crate_in_the_repository_is_named_by_its_folder(review):
    files = {f"vendor/sys/{path}": text for path, text in files_in(FILES / "sdk/1.4.0/rust").items()}
    files["Cargo.toml"] = project_files()["Cargo.toml"].replace('"=1.4.0"', '{ path = "vendor/sys" }')

    comment = review(files, "--format", "markdown").out

    assert "| 1.4.0 → **./vendor/sys** |" in comment


def test_a_crate_that_compiles_nowhere_is_unchecked(review, example):
    example.sdk.commit({"rust/wrapper.cpp": "#include <ferry/ferry.h>\nint size = FROM_BUILD_SCRIPT;\n"}, tag="v2.0.1")
    result = review(project_files(crate="2.0.1"))

    assert result.status == 3
    assert "not even against its own SDK" in result.json["unchecked"][0]["reason"]


def test_a_damaged_cache_changes_no_result(review, abibot, example):
    first = review(BREAKING).json["findings"]
    entries = [path for path in (abibot.home / ".cache/abibot").rglob("*") if path.is_file()]
    assert entries
    for path in entries:
        path.write_bytes(path.read_bytes()[::-1])

    example.project.commit(project_files())
    assert review(BREAKING).json["findings"] == first


def test_the_demo_prints_the_computed_review(capfd):
    assert demo([]) == 0
    assert capfd.readouterr().out.startswith("`ferry-sys =2.0.0` does not compile for batch. chat is fixed.\n")


def test_a_change_of_the_loaders_path_that_changes_no_finding_is_quiet(review):
    result = review({"Dockerfile.batch": "ENV LD_LIBRARY_PATH=/opt/lib\n"}, stated_images=False)

    assert (result.status, result.json["findings"], result.json["unchecked"], result.json["verify"]) == (0, [], [], [])


def test_a_nested_projects_extra_is_named_in_the_table(review):
    project = '[project]\nname = "kit"\n[project.optional-dependencies]\ncu13 = ["ferry-cu13==1.4.0"]\n'

    assert "| kit/pyproject.toml | cu13 |" in review({"kit/pyproject.toml": project}, "--format", "markdown").out


def test_an_image_is_not_read_for_an_sdk_that_nothing_in_it_can_belong_to(review, example):
    sdk_alone = {"ferry": {"git": str(example.sdk.path), "wheels": [], "sonames": []}}
    example.project.commit({"pyproject.toml": None})
    result = review({CONTEXT: MENDING[CONTEXT]}, stated_images=False, libraries=sdk_alone)

    assert (result.status, result.json["unchecked"]) == (0, [])
    assert [f["rule"] for f in result.findings(severity="note")] == ["header-change"]


def test_wheels_that_no_source_knows_are_one_unchecked_item(review):
    project = project_files()["pyproject.toml"].replace("\n\n", '\ndependencies = ["left==1", "right>=2"]\n\n')
    [item] = review({"pyproject.toml": project}, sources={"python": ["https://index.example/simple"]}).json["unchecked"]

    assert (item["what"], item["targets"]) == ("the wheels `left==1` and `right>=2`", BATCH + CHAT)


def test_the_table_names_the_wheel_where_only_its_cuda_major_moves(review, example):
    project = '[project]\nname = "kit"\ndependencies = ["ferry-cu{}==1.4.0"]\n'
    example.project.commit({"kit/pyproject.toml": project.format(12)})
    comment = review({"kit/pyproject.toml": project.format(13)}, "--format", "markdown").out

    assert "1.4.0 (ferry-cu12) → **1.4.0 (ferry-cu13)**" in comment
