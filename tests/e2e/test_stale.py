"""The report of stale pins."""

import json

import pytest
from support.elf import library_bytes
from support.example import CONTEXT, FILES, project_files
from support.ferry_wheel import ferry_files
from support.files import files_in
from support.python_image import installed

HEADER = "include/ferry/ferry.h"
GROUP = "app:\n  cuda13.0:\n  ferry_ref: {}\n"


def one_target(sdk: str = "1.4.0", wheel: str = "==1.4.0", image: str = "") -> dict[str, str]:
    context = GROUP.format(sdk) + (f"  runtime_image: {image}\n" if image else "")
    dependencies = [f"ferry{wheel}"] if wheel else []
    return project_files() | {
        CONTEXT: context,
        "pyproject.toml": f'[project]\nname = "app"\ndependencies = {dependencies}\n',
    }


@pytest.fixture
def stale(abibot, example):
    """The example SDK has two more releases here: 1.5.0 only adds a function, and v2.1.0 is v2.0.0 again."""
    example.sdk.git("tag", "v2.1.0")
    example.sdk.git("tag", "v3.0.0-rc1")
    files = files_in(FILES / "sdk/1.4.0")
    example.sdk.commit(files | {HEADER: files[HEADER] + "int ferry_ping();\n"}, tag="1.5.0")

    def run(files, *options, online=False, **settings):
        example.project.commit(files)
        config = abibot.config(example.settings() | settings)
        network = [] if online else ["--offline"]
        return abibot(
            "stale", "--repo", example.project.path, "--config", config, *network, *options or ["--format=json"]
        )

    return run


def summary(report):
    keys = ("current", "latest", "behind", "latest_compatible")
    return [(pin["kind"], pin["name"], *(pin.get(key) for key in keys)) for pin in report["pins"]]


def joint(pin):
    return [f"{step['kind']} {step['from']} {step['to']}" for step in pin.get("together", [])]


def test_each_pin_moves_alone_as_far_as_the_rest_allows(stale):
    report = stale(one_target()).json
    assert summary(report) == [
        ("sdk", "ferry", "1.4.0", "v2.1.0", 3, "1.5.0"),
        ("crate", "ferry-sys", "1.4.0", "2.1.0", 3, "1.5.0"),
        ("wheel", "ferry", "1.4.0", "2.1.0", 3, "1.5.0"),
    ]
    sdk, crate, wheel = report["pins"]
    assert (sdk["location"]["file"], sdk["location"]["line"], sdk["blocked"]["version"]) == (CONTEXT, 3, "v2.0.0")
    assert sdk["blocked"]["reason"].startswith(
        "the SDK v2.0.0 and the wheel 1.4.0 differ in ABI where built code uses it"
    )
    assert "does not compile against the SDK 1.4.0: `wrapper.cpp:" in crate["blocked"]["reason"]
    assert joint(sdk) == joint(wheel) == ["sdk 1.4.0 v2.1.0", "wheel 1.4.0 2.1.0"]
    assert joint(crate) == ["sdk 1.4.0 v2.1.0", "crate 1.4.0 2.1.0", "wheel 1.4.0 2.1.0"]
    # The example has no wheels.
    assert [(finding["rule"], "mends" in finding["fix"]) for finding in report["findings"]] == [("unresolvable", False)]

    page = stale({}, "--format=markdown").out
    assert page.startswith("**3 of 3 native pins are behind: 3 can move alone. The pins of app do not fit")
    assert f"- ferry SDK `1.4.0` → `1.5.0` (app) — `{CONTEXT}:3`\n" in page
    assert "| ferry SDK | app | `1.4.0`, 0 days old | `v2.1.0`, 0 days old | 3 releases | `1.5.0` |" in page
    assert "  - `ferry` wheel `1.4.0` → `2.1.0` — pyproject.toml:3\n" in stale({}, "--format=text").out
    results = stale({}, "--format=sarif").json["runs"][0]["results"]
    assert [result["ruleId"] for result in results] == ["stale-pin"] * 3 + ["unresolvable"]


def test_standing_skew_and_the_move_that_mends_it(stale):
    result = stale(project_files())
    report = result.json
    assert {(finding["rule"], *finding["targets"]) for finding in report["findings"]} == {
        ("sdk-runtime-skew", "chat/cuda12.9", "chat/cuda13.0")
    }
    assert "The pins of chat do not fit each other today." in report["summary"]
    assert [pin["latest_compatible"] for pin in report["pins"] if pin["kind"] == "sdk"] == ["1.5.0", "v2.1.0"]
    images = [pin for pin in report["pins"] if pin["kind"] == "image"]
    assert len(images) == 4 and all(pin["latest"] is None and "offline" in pin["unknown"] for pin in images)
    assert result.status == 3


def test_an_sdk_without_crate_or_wheel_has_to_keep_its_own_abi(stale):
    (sdk,) = stale(one_target(wheel="") | {"Cargo.toml": None}).json["pins"]
    assert sdk["latest_compatible"] == "1.5.0"
    assert sdk["blocked"]["reason"].startswith("it breaks the ABI of 1.4.0, so all that uses it must be built again")


def test_what_floats_is_yanked_or_has_expired(stale, example):
    index = example.crates / "fe/rr/ferry-sys"
    index.parent.mkdir(parents=True)
    index.write_text(json.dumps({"vers": "1.4.0", "cksum": "0" * 64, "yanked": True}))
    waivers = [{"id": "4f1c9a20", "reason": "@all soon", "until": day} for day in ("2020-01-31", "2999-01-01")]
    files = one_target(sdk="main", image="registry.example/app:nightly")
    report = stale(files, waive=waivers).json
    assert [notice["message"].split(", so ")[0] for notice in report["notices"]] == [
        "The ferry SDK follows the branch `main`",
        "`ferry-sys 1.4.0` is yanked.",
        "The image `registry.example/app:nightly` has a tag that moves",
        "The waiver of `4f1c9a20` (@all soon) ended on 2020-01-31.",
    ]
    assert "(`@all` soon" in stale({}, "--format=markdown", waive=waivers).out


def test_a_ref_that_is_written_as_a_bare_version_stays_one(stale):
    [sdk] = [pin for pin in stale(one_target(sdk="2.0.0", wheel="")).json["pins"] if pin["kind"] == "sdk"]
    assert sdk["latest"] == "2.1.0"


def test_a_source_that_does_not_answer_is_never_up_to_date(stale, tmp_path):
    result = stale(one_target(), libraries={"ferry": {"git": str(tmp_path / "gone")}})
    assert result.status == 3
    assert [(pin["latest"], pin["latest_compatible"]) for pin in result.json["pins"]] == [(None, None)] * 3
    assert result.json["summary"].startswith("No native pin is known to be behind.")


def test_wheels_move_with_the_extensions_that_are_tied_to_them(stale, example, python_index):
    old, new = (library_bytes("libcore.so", f"void run({kind}) {{}}") for kind in ("int", "unsigned"))

    def extension(kind, core):
        source = f"void run({kind}); void go() {{ run(1); }}"
        return {"plug/_plug.so": library_bytes("_plug.so", source, "-Wl,-rpath,$ORIGIN/../core", links=core)}

    for version, yanked in {"1.0": "leaks memory", "1.1": None, "1.2": True, "2.0": None}.items():
        python_index.add("core", version, {"core/libcore.so": old if version < "2" else new}, yanked=yanked)
    python_index.add("plug", "1.0", extension("int", old), ["core<2"])
    python_index.add("plug", "2.0", extension("unsigned", new), ["core==2.0"])
    for version in ("1.0", "2.0"):
        python_index.add("pure", version, tag="py3-none-any")

    files = dict.fromkeys([CONTEXT, "Cargo.toml", "pyproject.toml"]) | {
        "requirements.txt": "core==1.0\nplug==1.0\npure==1.0\n"
    }
    result = stale(files, online=True, sources={"python": [python_index.url], "cargo": str(example.crates)})
    core, plug = result.json["pins"]
    assert summary(result.json) == [
        ("wheel", "core", "1.0", "2.0", 2, "1.1"),
        ("wheel", "plug", "1.0", "2.0", 1, "1.0"),
    ]
    assert [(step["name"], step["to"]) for step in core["together"]] == [("core", "2.0"), ("plug", "2.0")]
    assert "core" in plug["blocked"]["reason"]
    assert [notice["message"] for notice in result.json["notices"]] == ["`core 1.0` is yanked: leaks memory."]
    assert result.status == 0


def test_an_image_keeps_its_variant_and_is_judged_by_what_it_ships(stale, example, registry):
    for version, tags in {"1.4.0": ["1.0-cu130", "1.1-cu130", "3.0-cu129"], "2.0.0": ["2.0-cu130"]}.items():
        registry.build(version, installed(ferry_files(version)))
        for tag in tags:
            registry.push(version, f"app:{tag}")
    sources = example.settings()["sources"] | {"images": {"registry.example": registry.url}}
    report = stale(one_target(wheel="", image="registry.example/app:1.0-cu130"), online=True, sources=sources).json
    assert summary(report)[-1] == ("image", "registry.example/app", "1.0-cu130", "2.0-cu130", 2, "1.1-cu130")
    assert "differ in ABI" in report["pins"][-1]["blocked"]["reason"]
    assert "current_date" in report["pins"][-1]
