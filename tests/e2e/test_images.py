"""Reviews of a change to a target's image, against a real registry."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from support import docker_run
from support.elf import library_bytes
from support.example import CONTEXT, Example
from support.ferry_wheel import ferry_files
from support.files import zipped
from support.program import Program
from support.python_image import copy_python, installed
from support.registry import Registry
from support.tools import cannot_run

BUMPED = "batch/cuda13.0"
VARIANTS = """
batch:
  ferry_ref: 1.4.0
  cuda12.9: {runtime_image: registry.example/batch, runtime_image_tag: cu12}
  cuda13.0: {runtime_image: registry.example/batch, runtime_image_tag: TAG}
"""


@pytest.fixture(scope="module")
def images(registry, tmp_path_factory):
    root = tmp_path_factory.mktemp("system")
    copy_python(root)
    registry.build("python", root)
    bare = library_bytes("libferry_c.so", "int ferry_c;")
    on_path = {"usr/lib/libferry_c.so": bare}
    variants = {
        "cu12": installed(ferry_files("1.4.0", cuda="12")) | on_path,
        "good": installed(ferry_files("1.4.0")) | on_path,
        "harmless": installed(ferry_files("1.4.0") | {"six-1.dist-info/METADATA": "Name: six\nVersion: 1\n"}) | on_path,
        "newer": installed(ferry_files("2.0.0")) | on_path,
        "mixed": installed(ferry_files("1.4.0") | {"ferry/libferry.so": ferry_files("2.0.0")["ferry/libferry.so"]})
        | on_path,
        "off-path": installed(ferry_files("1.4.0")) | {"opt/ferry/lib/libferry_c.so": bare},
    }
    split = ferry_files("1.4.0")
    outside = {"opt/ferry/lib/libferry.so": split.pop("ferry/libferry.so")}
    variants["split"] = installed(split) | outside | on_path
    for tag, files in variants.items():
        registry.push(registry.build(tag, files, base="python"), f"batch:{tag}")
    return registry


@dataclass
class Project:
    """The example's crate and SDK, on images whose wheel no file of the repository names."""

    abibot: Program
    example: Example
    registry: Registry
    cache: Path

    def review(self, tag, files=None, before="good", **settings):
        repository = self.example.project
        base = repository.commit({CONTEXT: VARIANTS.replace("TAG", before)})
        head = repository.commit({CONTEXT: VARIANTS.replace("TAG", tag)} | (files or {}))
        return self.compare(base, head, **settings)

    def compare(self, base, head, mirror=None, **settings):
        local = self.example.settings()
        local["libraries"]["ferry"]["dlopen"] = ["libferry_c.so"]
        local["sources"]["images"] = {"registry.example": mirror or self.registry.url}
        options = ["--config", self.abibot.config(local | settings), "--cache-dir", self.cache, "--format=json"]
        return self.abibot("review", "--repo", self.example.project.path, "--base", base, "--head", head, *options)


@pytest.fixture
def project(abibot, example, images):
    example.project.commit({"pyproject.toml": None})
    return Project(abibot, example, images, images.folder / "cache")


def new_errors(result):
    findings = result.findings()
    assert result.status == (1 if findings else 0), result.out
    assert all(finding["targets"] == [BUMPED] for finding in findings)
    return {finding["rule"]: finding for finding in findings}


def test_a_bump_that_brings_an_incompatible_wheel_fails_that_variant_alone(project):
    errors = new_errors(project.review("newer"))
    assert list(errors) == ["sdk-runtime-skew"]
    assert "2.0.0" in errors["sdk-runtime-skew"]["message"]
    assert project.registry.digest("batch:newer") in json.dumps(errors)


def test_a_harmless_bump_is_green(project):
    result = project.review("harmless")
    assert (result.status, result.json["verdict"], result.json["findings"]) == (0, "ok", [])
    assert project.registry.digest("batch:harmless") in result.out


def test_pinning_a_tag_to_its_own_digest_is_no_move(project):
    report = project.review("newer@" + project.registry.digest("batch:newer"), before="newer").json
    assert (report["summary"], report["findings"], report["verify"]) == ("No native pin moves in this change.", [], [])
    assert new_errors(project.review("good@" + project.registry.digest("batch:newer")))


def test_going_back_is_a_fix(project):
    report = project.review("good", before="newer").json
    assert (report["verdict"], {finding["status"] for finding in report["findings"]}) == ("ok", {"fixed"})


def test_the_projects_installs_go_on_top_of_the_image(project):
    for cuda in ("12", "13"):
        wheel = project.example.wheels / f"ferry_cu{cuda}-1.4.0-py3-none-linux_x86_64.whl"
        wheel.write_bytes(zipped(ferry_files("1.4.0", cuda)))
    dockerfile = "ARG IMAGE\nFROM $IMAGE\nRUN uv pip install --no-deps ferry-cu13==1.4.0\n"
    assert new_errors(project.review("newer", {"container/Dockerfile.batch": dockerfile})) == {}


def test_a_statement_stands_in_for_its_own_tag_while_the_registry_is_out_of_reach(project, http_server):
    ships = {"good": "1.4.0", "newer": "2.0.0", "absent": "1.4.0"}
    stated = {f"registry.example/batch:{tag}": {"ships": {"ferry-cu13": ships[tag]}} for tag in ships}
    silent = http_server(lambda request: None).url
    errors = new_errors(project.review("newer", images=stated, mirror=silent))
    assert "stated, not read" in json.dumps(errors["sdk-runtime-skew"])

    result = project.review("harmless", images=stated, mirror=silent)
    [item] = [item for item in result.json["unchecked"] if item["what"] == "registry.example/batch:harmless"]
    assert (result.status, silent in item["reason"]) == (3, True)
    assert "has no tag absent" in new_errors(project.review("absent", images=stated))["unresolvable"]["message"]


def test_a_dockerfile_alone_is_a_target(project):
    dockerfile = "ARG TAG={}\nFROM registry.example/batch:${{TAG}}\n"
    repository = project.example.project
    base = repository.commit({CONTEXT: None, "Cargo.toml": None, "Dockerfile": dockerfile.format("good")})
    [finding] = project.compare(base, repository.commit({"Dockerfile": dockerfile.format("mixed")})).json["findings"]
    assert (finding["rule"], finding["targets"]) == ("missing-symbol", ["Dockerfile"])
    assert (finding["location"]["file"], finding["location"]["line"]) == ("Dockerfile", 1)


@pytest.fixture
def run_in_image(images, tmp_path):
    """Runs a printed command in a shell whose `docker` is the stand-in."""
    if not docker_run.can_enter_images():
        cannot_run("neither chroot nor user namespaces are allowed")
    (tmp_path / "docker").write_text(f'#!/bin/sh\nexec {sys.executable} {docker_run.__file__} "$@"\n')
    (tmp_path / "docker").chmod(0o755)
    environment = {"PATH": f"{tmp_path}:/usr/bin", "BUNDLES": str(images.folder / "bundles")}
    (images.folder / "bundles").mkdir(exist_ok=True)

    def run(tag, command):
        if not (images.folder / "bundles" / tag).exists():
            images.umoci("unpack", tag, images.folder / "bundles" / tag)
        return subprocess.run(command, shell=True, env=environment, capture_output=True, text=True)

    return run


PATH_FIX = {"Dockerfile.batch": "ENV LD_LIBRARY_PATH=/opt/ferry/lib:$LD_LIBRARY_PATH\n"}
CACHE_FIX = {"Dockerfile.batch": "RUN echo /opt/ferry/lib > /etc/ld.so.conf.d/ferry.conf && ldconfig\n"}


@pytest.mark.parametrize("fix", [PATH_FIX, CACHE_FIX], ids=["LD_LIBRARY_PATH", "ldconfig"])
def test_dropping_a_folder_from_the_loaders_path_breaks_the_images_wheel(project, fix):
    repository = project.example.project
    base = repository.commit({CONTEXT: VARIANTS.replace("TAG", "split")} | fix)
    errors = new_errors(project.compare(base, repository.commit({"Dockerfile.batch": "# Nothing is added.\n"})))
    assert errors["missing-library"]["library"] == "libferry.so"


# The project's own check: the wheel has the function that its binding calls.
OWN_CHECK = """docker run --rm --entrypoint python3 {image} -c 'import ctypes, ferry
ctypes.CDLL("libferry.so")._ZN5ferry4ListINS_6RegionEEixEj'"""


@pytest.mark.parametrize(
    ("tag", "files", "rule", "failing"),
    [
        ("harmless", {}, None, set()),
        ("newer", {}, "sdk-runtime-skew", {"own"}),
        ("mixed", {}, "missing-symbol", {"import", "own"}),
        ("off-path", {}, "missing-library", {"dlopen"}),
        ("off-path", PATH_FIX, None, set()),
        ("off-path", CACHE_FIX, None, set()),
    ],
)
def test_the_printed_commands_fail_where_the_report_says_broken(project, run_in_image, tag, files, rule, failing):
    result = project.review(tag, files, verify=[OWN_CHECK])
    errors = new_errors(result)
    assert list(errors) == ([rule] if rule else [])

    marks = {"own": "_ZN5ferry", "show": "pip show", "dlopen": "libferry_c.so", "import": "ferry"}
    outcomes = {}
    for item in (item for item in result.json["verify"] if item["target"] == BUMPED):
        done = run_in_image(tag, item["command"])
        if "nm -D" in item["command"]:
            listed = [line.split()[-2:] for line in done.stdout.splitlines()]
            assert listed == [["U", errors[rule]["symbol"]]], done.stderr
            continue
        kind = next(kind for kind in marks if marks[kind] in item["command"])
        outcomes[kind] = done.returncode == 0
        assert outcomes[kind] == (kind not in failing), f"{item['command']}\n{done.stdout}{done.stderr}"
        if kind in failing:
            assert errors[rule].get("symbol", errors[rule].get("library", "_ZN5ferry")) in done.stderr
        elif kind != "own":
            assert item["expect"].removeprefix("if sound, ").split("; if broken, ")[0] in done.stdout
    assert outcomes.keys() == marks.keys()
