"""Reviews of wheel pins against a loopback index."""

import dataclasses
import subprocess

import pytest
from support import acme
from support.program import clean_environment
from support.python_index import Index

NEEDED = "_ZN4acme5checkEiPKcS1_ib"
PROVIDED = "_ZN4acme5checkEiPKcS1_jb"
BEFORE = "acme==1.0\nkernels==0.3\n"
AFTER = "acme==2.0\nkernels==0.3\n"


@pytest.fixture
def index(python_index):
    """acme 2.0 changes a parameter. kernels 0.3 is built for acme 1, and does not say so."""
    for version, abi in (("1.0", "old"), ("1.1", "old"), ("2.0", "new"), ("2.1", "new")):
        python_index.add("acme", version, acme.provider(abi, version))
    python_index.add("kernels", "0.3", acme.extension("kernels", "old"))
    return python_index


def rules(report):
    return [(finding["rule"], finding["status"]) for finding in report["findings"]]


def only(report, rule):
    [finding] = [finding for finding in report["findings"] if finding["rule"] == rule]
    return finding


def run_command(project, index, command):
    settings = {"PIP_INDEX_URL": index.url, "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_CONFIG_FILE": "/dev/null"}
    settings |= {"PATH": "/usr/bin:/bin", "TMPDIR": str(project.abibot.home)}
    environment = clean_environment(project.abibot.home) | settings
    return subprocess.run(["sh", "-c", command], env=environment, capture_output=True, text=True)


def test_a_moved_provider_names_the_parameter_and_the_release_that_works(wheel_project, index):
    wheel_project.change(BEFORE, AFTER)
    result = wheel_project.review()
    assert result.status == 1
    assert rules(result.json) == [("missing-symbol", "new")]
    finding = result.json["findings"][0]
    assert (finding["symbol"], finding["provided"], finding["object"]) == (NEEDED, PROVIDED, "kernels/_ops.so")
    assert (finding["location"]["file"], finding["location"]["line"]) == ("requirements.txt", 1)
    assert finding["fix"] == "Pin `acme==1.1`."
    assert [edit["after"] for edit in finding["suggestions"]] == ["==1.1"]

    comment = wheel_project.review(form="markdown").out
    for words in ("parameter 4", "line_number", "`unsigned int`", "`acme==1.1`", "nm -D"):
        assert words in comment

    load, symbols = (run_command(wheel_project, index, each["command"]) for each in result.json["verify"])
    assert f"undefined symbol: {NEEDED}" in load.stderr
    assert [line.split()[-2:] for line in symbols.stdout.splitlines()] == [["U", NEEDED], ["T", PROVIDED]]


def test_the_fix_mends_it(wheel_project, index):
    wheel_project.change(AFTER, "acme==1.1\nkernels==0.3\n")
    result = wheel_project.review()
    assert (result.status, rules(result.json)) == (0, [("missing-symbol", "fixed")])
    [check] = result.json["verify"]
    assert "import acme, kernels" in check["command"]
    assert run_command(wheel_project, index, check["command"]).returncode == 0


def test_the_plan_keeps_the_move_and_takes_a_newer_build(wheel_project, index):
    index.add("kernels", "0.4", acme.extension("kernels", "new"))
    index.add("kernels", "0.5", acme.extension("kernels", "old"))
    index.add("kernels", "0.6", acme.extension("kernels", "new", "yanked"), yanked="bad")
    wheel_project.change(BEFORE, AFTER)
    finding = only(wheel_project.review().json, "missing-symbol")
    assert finding["fix"] == "Pin `kernels==0.4`."


def test_the_release_has_to_fit_every_extension(wheel_project, index):
    index.add("attention", "1.0", acme.extension("attention", "new"))
    wheel_project.change(BEFORE, AFTER + "attention==1.0\n")
    finding = only(wheel_project.review().json, "missing-symbol")
    assert f"For acme: looked in {index.url} and found 3 other releases." in finding["fix"]
    assert any(line.startswith("Not `acme==1.1`: `attention/_ops.so`") for line in finding["details"])
    assert "suggestions" not in finding


@pytest.mark.parametrize("declared", [True, False])
def test_companions_move_along(wheel_project, index, declared):
    for version, abi, needs in (("0.10", "old", "1.0"), ("0.11", "old", "1.1"), ("0.20", "new", "2.0")):
        index.add("acme-vision", version, acme.extension("vision", abi, version), [f"acme=={needs}"] * declared)
    wheel_project.change(BEFORE + "acme-vision==0.10\n", AFTER + "acme-vision==0.20\n")
    finding = only(wheel_project.review().json, "missing-symbol")
    assert finding["fix"] == "Pin `acme==1.1` and `acme-vision==0.11`."
    assert [edit["after"] for edit in finding["suggestions"]] == ["==1.1", "==0.11"]


def test_a_changed_layout_does_not_fit(wheel_project, index):
    index.add("acme", "1.2", acme.provider("wide"))
    index.add("kernels", "0.3+acme1.0", acme.extension("kernels", "old"))
    wheel_project.change(BEFORE, AFTER)
    finding = only(wheel_project.review().json, "missing-symbol")
    assert finding["fix"].startswith("Pin `acme==1.1`")
    assert any(line.startswith("Not `acme==1.2`") for line in finding["details"])

    wheel_project.change(BEFORE, "acme==1.2\nkernels==0.3\n")
    finding = only(wheel_project.review().json, "layout-mismatch")
    assert (finding["severity"], finding["fix"][:15]) == ("error", "Pin `acme==1.1`")


def test_the_fix_keeps_the_local_label(wheel_project, index):
    for version, abi in (("1.0+cu130", "old"), ("1.1+cu130", "old"), ("1.5+cu126", "old"), ("2.0+cu130", "new")):
        index.add("acme", version, acme.provider(abi, version))
    wheel_project.change("acme==1.0+cu130\nkernels\n", "acme==2.0+cu130\nkernels\n")
    assert only(wheel_project.review().json, "missing-symbol")["fix"].startswith("Pin `acme==1.1+cu130`")


def test_a_meta_package_leads_to_its_binary(wheel_project, index):
    for version, abi in (("1.0", "old"), ("2.0", "new")):
        index.add("fast", version, {"fast.py": b""}, [f"fast-cu12=={version}"], tag="py3-none-any")
        index.add("fast-cu12", version, acme.extension("fast_cu12", abi))
    wheel_project.change("acme==1.0\nfast==1.0\n", "acme==1.0\nfast==2.0\n")
    finding = only(wheel_project.review().json, "missing-symbol")
    assert (finding["object"], finding["location"]["line"]) == ("fast_cu12/_ops.so", 2)
    assert finding["fix"] == "Pin `acme==2.0`."


def test_a_pure_wheel_is_no_native_pin(wheel_project, index):
    for version in ("1", "2"):
        index.add("pure", version, {"pure.py": b"", f"pure-{version}.data/scripts/run": b"#!python"}, ["acme>=1"])
    wheel_project.change(AFTER + "pure==1\n", AFTER + "pure==2\n")
    result = wheel_project.review()
    assert (result.status, result.json["findings"], result.json["verify"]) == (0, [], [])


def test_a_later_install_replaces_the_pin(wheel_project, index):
    index.add("server", "1.0", {"server.py": b""}, ["acme==2.0"], tag="py3-none-any")
    dockerfile = "FROM scratch\nRUN pip install acme==1.0 kernels==0.3\n"
    wheel_project.change({"Dockerfile": dockerfile}, {"Dockerfile": dockerfile + "RUN pip install server==1.0\n"})
    report = wheel_project.review().json
    assert sorted(rules(report)) == [("missing-symbol", "new"), ("pin-replaced", "new")]
    replaced = only(report, "pin-replaced")
    assert replaced["message"] == (
        "server 1.0 requires `acme==2.0`, so installing it silently replaces the acme 1.0 pinned at `Dockerfile:2` "
        "with acme 2.0."
    )
    assert (replaced["severity"], replaced["location"]["line"]) == ("warning", 3)


def test_no_deps_keeps_the_pin(wheel_project, index):
    index.add("server", "1.0", acme.extension("server", "old"), ["acme==2.0"])
    dockerfile = "FROM scratch\nRUN pip install acme==1.0 kernels==0.3\n"
    wheel_project.change({"Dockerfile": dockerfile}, {"Dockerfile": dockerfile + "RUN pip install --no-deps server\n"})
    assert wheel_project.review().json["verdict"] == "ok"


def test_a_requirement_that_excludes_a_pin_of_the_same_file(wheel_project, index):
    index.add("server", "1.0", {"server.py": b""}, ["acme>=2"], tag="py3-none-any")
    wheel_project.change(BEFORE, BEFORE + "server==1.0\n")
    report = wheel_project.review().json
    assert "pip refuses to install both" in only(report, "pin-replaced")["message"]
    assert only(report, "missing-symbol")["message"].endswith("That is the acme which server 1.0 requires.")


def test_a_lock_file_wins_over_a_range(wheel_project, index):
    def files(version):
        lock = 'version = 1\n[[package]]\nname = "app"\nversion = "1"\nsource = { virtual = "." }\n'
        lock += 'dependencies = [{ name = "acme" }, { name = "kernels" }]\n'
        for name, locked in (("acme", version), ("kernels", "0.3")):
            lock += f'[[package]]\nname = "{name}"\nversion = "{locked}"\n'
            lock += 'source = { registry = "https://pypi.org/simple" }\n'
        return {"pyproject.toml": '[project]\nname = "app"\ndependencies = ["acme>=1", "kernels"]\n', "uv.lock": lock}

    wheel_project.change(files("1.0"), files("1.1"))
    assert wheel_project.review().json["verdict"] == "ok"
    wheel_project.change(files("1.1"), files("2.0"))
    assert only(wheel_project.review().json, "missing-symbol")["location"]["file"] == "uv.lock"


def test_each_cuda_variant_gets_its_commands(wheel_project, index):
    def files(version):
        variants = "".join(
            f"  cuda{cuda}: {{runtime_image: registry.example/chat, runtime_image_tag: cu{cuda}}}\n"
            for cuda in ("12.9", "13.0")
        )
        return {"context.yaml": "chat:\n" + variants, "chat/requirements.txt": f"acme=={version}\nkernels==0.3\n"}

    wheel_project.change(files("1.0"), files("2.0"))
    report = wheel_project.review().json
    assert only(report, "missing-symbol")["targets"] == ["chat/cuda12.9", "chat/cuda13.0"]
    for cuda in ("12.9", "13.0"):
        commands = [each["command"] for each in report["verify"] if each["target"] == f"chat/cuda{cuda}"]
        for words in ("import kernels", "nm -D"):
            assert any(words in command and f"registry.example/chat:cu{cuda}" in command for command in commands)


def test_a_stated_version_is_checked_through_its_wheel(wheel_project, index):
    wheel_project.settings["images"] = {
        f"registry.example/base:{tag}": {"ships": {"acme": version}} for tag, version in ((1, "1.0"), (2, "2.0"))
    }
    base, head = ({"Dockerfile": f"FROM registry.example/base:{tag}\nRUN pip install kernels==0.3\n"} for tag in (1, 2))
    wheel_project.change(base, head)
    assert only(wheel_project.review().json, "missing-symbol")["status"] == "new"


def test_what_an_unread_image_may_supply_is_unchecked(wheel_project, index):
    dockerfile = "FROM registry.example/base:1\n"
    wheel_project.change({"Dockerfile": dockerfile}, {"Dockerfile": dockerfile + "RUN pip install kernels==0.3\n"})
    result = wheel_project.review()
    assert (result.status, result.json["findings"]) == (3, [])
    assert "`libacme.so` for kernels" in [item["what"] for item in result.json["unchecked"]]


def test_a_second_review_reads_no_wheel_and_works_offline(wheel_project, index):
    wheel_project.change(BEFORE, AFTER)
    first = wheel_project.review().json
    index.sent.clear()
    assert wheel_project.review().json == first
    assert not index.sent
    index.server.requests.clear()
    assert wheel_project.review("--offline").json == first
    assert not index.server.requests


def test_the_plan_moves_an_index_to_the_variant_that_fits(wheel_project, tmp_path, http_server):
    indexes = {variant: Index(tmp_path / variant, http_server) for variant in ("cu128", "cu130")}
    for variant, abi in (("cu128", "old"), ("cu130", "new")):
        indexes[variant].add("acme", "1.0+" + variant, acme.provider(abi))
        indexes[variant].add("kernels", "0.3+" + variant, acme.extension("kernels", abi))

    def by_variant(request):
        _, variant, rest = request.target.split("/", 2)
        return indexes[variant].handle(dataclasses.replace(request, target="/" + rest))

    server = http_server(by_variant)
    wheel_project.settings["allow_hosts"] = [server.host]
    text = (
        "FROM scratch\nARG KERNELS=cu128\n# Not cu128 for long.\n"
        f"RUN pip install acme==1.0 --index-url {server.url}/%s/simple\n"
        f"RUN pip install kernels==0.3 --index-url {server.url}/$KERNELS/simple\n"
    )
    wheel_project.change({"Dockerfile": text % "cu128"}, {"Dockerfile": text % "cu130"})
    plan = wheel_project.review().json["plan"]
    assert [line for line in plan["patch"].splitlines()[4:] if line.startswith("+")] == ["+ARG KERNELS=cu130"]
