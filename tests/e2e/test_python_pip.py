"""abibot takes the wheels that the real pip takes."""

import json
import random
import sys
from urllib.parse import unquote

import pytest
from support.program import clean_environment
from support.tools import output_of

MINOR = sys.version_info.minor
OWN = f"cp3{MINOR}"
TAGS = [
    f"{python}-{platform}"
    for python in (
        f"{OWN}-{OWN}",
        f"{OWN}-abi3",
        f"{OWN}-none",
        "cp38-abi3",
        "cp39-abi3",
        f"cp3{MINOR + 1}-abi3",
        f"cp3{MINOR - 1}-cp3{MINOR - 1}",
        "py3-none",
        "py2.py3-none",
        "py38-none",
        f"py3{MINOR}-none",
        "pp310-pypy310_pp73",
    )
    for platform in (
        "any",
        "linux_x86_64",
        "manylinux1_x86_64",
        "manylinux2014_x86_64",
        "manylinux_2_17_x86_64.manylinux2014_x86_64",
        "manylinux_2_24_x86_64",
        "manylinux_2_28_x86_64",
        "manylinux_2_28_aarch64",
        "musllinux_1_2_x86_64",
        "win_amd64",
    )
]
VERSIONS = ["1.0", "1.0+cpu", "1.0+cu118", "1.0+cu130", "1.0.post1", "1.1rc1", "1.1", "1.9", "1.10", "2.0.dev3"]
SPECIFIERS = ["", "==1.0", "==1.0+cu118", ">=0.1", "<1.10", "~=1.0", "!=1.10", ">=1.1rc1", "==1.*", "<=1.0", ">1.0"]


def pip_takes(project, index):
    command = [sys.executable, "-m", "pip", "install", "--isolated", "--disable-pip-version-check", "--no-cache-dir"]
    command += ["--dry-run", "--quiet", "--report=-", "--target=unused", "--index-url", index.url]
    environment = clean_environment(project.abibot.home)
    report = json.loads(output_of(*command, "-r", "requirements.txt", cwd=project.repository.path, env=environment))
    return {unquote(item["download_info"]["url"].split("/")[-1]) for item in report["install"]}


def assert_same_choice(project, index, requirements, files=None):
    """Adding a catalogued pin has abibot open each wheel of the target, and with `.metadata` files no other."""
    index.add("acme", "1.0")
    index.metadata = True
    project.settings["targets"] = {"*": {"python": f"3.{MINOR}"}}
    text = "".join(line + "\n" for line in requirements)
    project.change((files or {}) | {"requirements.txt": text}, text + "acme==1.0\n")
    report = project.review().json
    taken = index.wheels_read()
    assert report["verdict"] == "ok", report
    # With such files, Debian 12's pip refuses a name that is spelled otherwise than in the metadata.
    index.metadata = False
    assert taken == pip_takes(project, index)


@pytest.mark.parametrize("as_json", [False, True])
def test_tags_local_versions_yanks_and_pre_releases(wheel_project, python_index, as_json):
    python_index.json = as_json
    chance = random.Random(as_json)
    requirements = []
    for number in range(30):
        name = f"lib-{number}"
        # Each specifier allows one of these.
        for version in ("1.0+cu118", "1.2"):
            python_index.add(name, version, tag="py30-none-any")
        for version in chance.sample(VERSIONS, 4):
            for tag in chance.sample(TAGS, 5):
                python_index.add(
                    name,
                    version,
                    tag=chance.choice(["", "", "", "1-", "2a-", "10-"]) + tag,
                    yanked=chance.choice([None] * 6 + ["broken"]),
                    requires_python=chance.choice([None, None, ">=3.8", f">=3.{MINOR + 1}", f"<3.{MINOR}"]),
                )
        requirements.append(name.replace("-", chance.choice("-_.")).title() + chance.choice(SPECIFIERS))
    assert_same_choice(wheel_project, python_index, requirements)


def test_dependencies_extras_markers_constraints_and_going_back(wheel_project, python_index):
    releases = {
        "core": {"1": [], "2": [], "3": []},
        "vision": {"1": ["core==1"], "2": ["core==2"], "3": ["core==3"]},
        "meta": {"1": ["meta-cu12==1; extra == 'cu12'", "meta-cu13==1; extra == 'cu13'", "win; os_name == 'nt'"]},
        "meta-cu12": {"1": []},
        "meta-cu13": {"1": ["held"]},
        "held": {"1": [], "2": []},
        "late": {"1": ["meta[cu13]"]},
        "top": {"1": ["middle<2"], "2": ["middle>=2"]},
        "middle": {"1": ["bottom"], "2": ["bottom>=2"]},
        "bottom": {"1": [], "2": []},
        "ring": {"1": ["link"]},
        "link": {"1": ["ring"]},
        "hasty": {"1": ["ring"], "2": ["ring>=9"]},
        "unasked": {"1": []},
    }
    for name, versions in releases.items():
        for version, requires in versions.items():
            python_index.add(name, version, requires=requires)
    requirements = ["-c limits.txt", "vision", "core<3", "meta", "late", "top", "hasty", "win; sys_platform == 'win32'"]
    assert_same_choice(wheel_project, python_index, requirements, {"limits.txt": "held<2\nbottom<2\nunasked==1\n"})
    assert "vision-2-py3-none-manylinux_2_28_x86_64.whl" in python_index.wheels_read()
