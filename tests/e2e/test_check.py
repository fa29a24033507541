"""`abibot check`, and that every command comes to its verdict."""

import os
import sys
import zipfile

import pytest
from support import acme
from support.elf import library_bytes
from support.files import write_files
from support.installers import imports
from support.python_image import SITE, copy_python
from support.tools import output_of, require_tool, run

SYMBOL = "_ZN4acme5checkEiPKcS1_ib"
KERNELS = "kernels==0.3\n"


@pytest.fixture
def wheels(python_index):
    old, new = acme.add_releases(python_index)
    return {
        "1.0": old,
        "2.0": new,
        "kernels": python_index.add("kernels", "0.3", acme.extension("kernels", "old"), ["acme"]),
    }


def unpack(folder, *wheels):
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(folder)


def site_of(prefix):
    return next(prefix.glob("lib/*/site-packages"))


@pytest.fixture
def venv(tmp_path):
    output_of(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    return tmp_path / "venv"


@pytest.fixture(scope="module")
def python_layer(registry, tmp_path_factory):
    root = tmp_path_factory.mktemp("python")
    copy_python(root)
    return registry.build("python", root)


def symbols(report):
    return [finding["symbol"] for finding in report["findings"] if finding["severity"] == "error"]


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_every_command_agrees_with_the_import(version, wheel_project, wheels, venv, registry, python_layer, tmp_path):
    unpack(site_of(venv), wheels[version], wheels["kernels"])
    expected = [] if imports(venv, "kernels") else [SYMBOL]
    assert bool(expected) == (version == "2.0")

    def ask(*arguments):
        return wheel_project.run(*arguments, "--format", "json").json

    install = [
        "pip",
        "install",
        "--offline",
        "--no-cache",
        "--python",
        sys.executable,
        "--target",
        tmp_path / "layer" / SITE,
    ]
    output_of(require_tool("uv"), *install, wheels[version], wheels["kernels"])
    registry.push(registry.build(version, tmp_path / "layer", python_layer), f"app:{version}")
    wheel_project.change("acme==1.0\n", f"acme=={version}\n{KERNELS}")
    repo = ["--repo", wheel_project.repository.path]
    answers = {
        "review": ask("review", *repo, "--base", "HEAD~"),
        "try": ask(
            "review", *repo, "--base", "HEAD~", "--head", "HEAD~", "--try", f"acme=={version}", "--try", KERNELS.strip()
        ),
        "check": ask("check", *repo),
        "environment": ask("check", "--env", venv),
        "image": ask("check", "--image", f"{registry.host}/app:{version}"),
        "wheel": ask("wheel", wheels["kernels"], "--with", wheels[version]),
    }
    for command, report in answers.items():
        assert (symbols(report), report["unchecked"]) == (expected, []), command
    assert (SYMBOL in str(ask("stale", *repo))) == bool(expected)
    (release,) = ask("match", wheels["kernels"], "--against", f"acme=={version}")["releases"]
    assert release["fits"] == (not expected)
    if expected:
        error = run(venv / "bin/python", "-c", "import kernels").stderr
        config = wheel_project.abibot.config(wheel_project.settings)
        explained = wheel_project.abibot("explain", "--with", venv, "--config", config, "--format=json", stdin=error)
        assert symbols(explained.json) == expected


def test_the_plan_for_the_active_environment_is_an_install_that_mends_it(wheel_project, python_index, wheels, venv):
    uv = require_tool("uv")
    variables = {"VIRTUAL_ENV": str(venv), "UV_DEFAULT_INDEX": python_index.url, "PIP_INDEX_URL": python_index.url}
    shell = variables | {"PATH": f"{venv}/bin:{os.environ['PATH']}", "HOME": str(wheel_project.abibot.home)}
    output_of(uv, "pip", "install", "acme==2.0", "kernels", env=shell)
    config = wheel_project.abibot.config(wheel_project.settings)
    result = wheel_project.abibot("check", "--env", "--config", config, "--format=json", env=variables)
    assert (result.status, imports(venv, "kernels")) == (1, False)
    for command in result.json["plan"]["commands"]:
        output_of("bash", "-c", command, env=shell)
    assert imports(venv, "kernels")


def test_an_environment_is_loaded_with_the_hosts_library_path(abibot, python_index, venv, tmp_path):
    jit = library_bytes("libjit.so", "int jit() { return 1; }")
    module = library_bytes("_jit.so", 'int jit(); extern "C" void PyInit__jit() { jit(); }', links=jit)
    unpack(site_of(venv), python_index.add("jit", "1", {"jit/_jit.abi3.so": module}))
    write_files(tmp_path / "toolkit", {"libjit.so": jit})
    (error,) = abibot("check", "--env", venv, "--offline", "--format=json").findings()
    assert (error["rule"], error["library"]) == ("missing-library", "libjit.so")
    assert abibot("check", "--env", venv, "--offline", env={"LD_LIBRARY_PATH": str(tmp_path / "toolkit")}).status == 0


def test_an_egg_info_gives_a_distribution_its_version(abibot, venv):
    eggs = {"Old_Kernels-0.3-py3.11.egg-info/PKG-INFO": "Name: Old-Kernels\nVersion: 0.3\n"}
    write_files(site_of(venv), eggs | {"flat-2.egg-info": "Name: flat\nVersion: 2\n", "empty.egg-info/PKG-INFO": ""})
    report = abibot("check", "--env", venv, "--offline", "--format=json").json
    assert {(each["name"], each["version"]) for each in report["installs"]} == {("old-kernels", "0.3"), ("flat", "2")}


def test_a_range_that_floated_to_a_bad_release_needs_no_pull_request(wheel_project, wheels):
    wheel_project.repository.commit({"requirements.txt": "acme>=1\n" + KERNELS})
    result = wheel_project.run("check", "--repo", wheel_project.repository.path, "--format=json")
    assert (result.status, symbols(result.json)) == (1, [SYMBOL])
    assert {each["name"]: each["version"] for each in result.json["installs"]} == {"acme": "2.0", "kernels": "0.3"}
    assert wheel_project.run("check", "--repo", wheel_project.repository.path, "--fix").status == 1
    assert wheel_project.run("check", "--repo", wheel_project.repository.path).status == 0


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--env"], "VIRTUAL_ENV"),
        (["--env", "absent"], "absent"),
        (["--env", "--image", "a:1"], "--image does not go with --env"),
        (["--fix", "--rev", "HEAD"], "--rev does not go with --fix"),
        (["--platform", "aarch64"], "--platform needs --image"),
    ],
)
def test_a_wrong_call_names_its_cause(abibot, arguments, cause):
    result = abibot("check", *arguments, "--offline")
    assert (result.status, result.out) == (2, "")
    assert cause in result.err
