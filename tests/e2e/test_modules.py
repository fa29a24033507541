"""Rules on how Python loads modules, held to the real loader and to the plan."""

import sys

import pytest
from support import acme
from support.elf import shared
from support.tools import run

INIT = "void* PyModuleDef_Init(void*); void* PyInit__ext(void) { return PyModuleDef_Init(0); }\n"


def test_the_first_copy_of_a_soname_serves_later_modules(abibot, python_index, tmp_path):
    def wheel(name, defines, uses):
        library = shared(tmp_path / name / "libshared.so.1", "".join(f"void {each}(void) {{}}" for each in defines))
        source = f"{INIT}void {uses}(void); void f(void) {{ {uses}(); }}"
        module = shared(tmp_path / name / "_ext.so", source, library, "-Wl,-rpath,$ORIGIN")
        return python_index.add(name, "1", {f"{name}/{path.name}": path.read_bytes() for path in (library, module)})

    wheels = {
        "old": wheel("old", ["first"], "first"),
        "modest": wheel("modest", ["first", "second"], "first"),
        "new": wheel("new", ["first", "second"], "second"),
    }
    for name, fails in ("modest", False), ("new", True):
        script = "import ctypes, sys; [ctypes.CDLL(path) for path in sys.argv[1:]]"
        real = run(sys.executable, "-c", script, tmp_path / "old/_ext.so", tmp_path / name / "_ext.so")
        assert ("undefined symbol: second" in real.stderr) == fails
        for consumer, provider in (name, "old"), ("old", name):
            result = abibot("wheel", wheels[consumer], "--with", wheels[provider], "--offline", "--format=json")
            found = [each["message"] for each in result.findings(severity="warning") if each["rule"] == "load-order"]
            assert ["`second`" in message for message in found] == [True] * fails


def test_the_plan_holds_numpy_back_when_another_wheel_brings_it(wheel_project, python_index, tmp_path):
    def module(*strings):
        source = INIT + "".join(f'const char s{i}[] = "{text}";' for i, text in enumerate(strings))
        return shared(tmp_path / "_ext.so", source).read_bytes()

    core = {"numpy/_ext.so": module()}
    for version in "1.26.4", *(f"2.0.{patch}" for patch in range(30)):
        python_index.add("numpy", version, {"numpy/_ext.so": core["numpy/_ext.so"] + version.encode()})
    python_index.add("table", "1", {"table/_ext.so": module("_ARRAY_API", "numpy.core._multiarray_umath")}, ["numpy"])
    python_index.add("plots", "1", requires=["numpy<2"], tag="py3-none-any")
    python_index.add("plots", "2", requires=["numpy"], tag="py3-none-any")
    wheel_project.change("table==1\nplots==1\n", "table==1\nplots==2\n")
    result = wheel_project.review()
    assert [each["rule"] for each in result.findings()] == ["c-api-mismatch"]
    assert "+numpy==1.26.4" in result.json["plan"]["patch"]


@pytest.fixture
def lockstep(wheel_project, python_index):
    """`acme` checks the version of `acme-data` from 1.1 on. Both are pure."""
    check = {"wheels": {"acme-data": "exact"}, "since": "1.1", "unless": "ANY_DATA"}
    wheel_project.settings["libraries"]["acme"] = {"wheels": ["acme"], "lockstep": check}
    for name in "acme", "acme-data":
        for version in "0.9", "1.0", *(f"1.{minor}" for minor in range(1, 60)):
            python_index.add(name, version, tag="py3-none-any")

    def review(acme, data, start=""):
        text = f"FROM scratch\n{start}\nRUN pip install acme=={{}} acme-data=={{}}\n"
        wheel_project.change({"Dockerfile": text.format("1.1", "1.1")}, {"Dockerfile": text.format(acme, data)})
        return wheel_project.review()

    return review


def test_parts_that_must_have_one_version_are_moved_together(lockstep):
    result = lockstep("1.59", "1.1")
    assert [each["rule"] for each in result.findings()] == ["version-mismatch"]
    assert "+RUN pip install acme==1.59 acme-data==1.59" in result.json["plan"]["patch"]
    assert [each["rule"] for each in lockstep("1.1", "1.2").findings()] == ["version-mismatch"]


def test_versions_may_differ_where_nothing_checks_them(lockstep):
    assert lockstep("1.2", "1.2").json["verdict"] == "ok"
    assert lockstep("1.0", "1.1").json["verdict"] == "ok"
    assert lockstep("1.2", "1.1", "ENV ANY_DATA=1").json["verdict"] == "ok"


def test_a_library_that_is_loaded_for_all_serves_modules_that_do_not_link_it(abibot, python_index, tmp_path):
    core = shared(tmp_path / "libcore.so", "void core(void) {}")
    module = shared(tmp_path / "_ext.so", INIT + "void core(void); void f(void) { core(); }")
    user = python_index.add("user", "1", {"user/_ext.so": module.read_bytes()})
    provider = python_index.add("core", "1", {"core/libcore.so": core.read_bytes()})
    for libraries, verdict in (["libcore.so"], "ok"), ([], "error"):
        config = abibot.config({"libraries": {"core": {"wheels": ["core"], "globals": libraries}}})
        result = abibot("wheel", user, "--with", provider, "--config", config, "--offline", "--format=json")
        assert result.json["verdict"] == verdict


def test_the_plan_keeps_a_loosened_pin_within_its_range(wheel_project, python_index):
    acme.add_releases(python_index)
    python_index.add("kernels", "1.0", acme.extension("kernels", "old"))
    python_index.add("kernels", "2.0", acme.extension("kernels", "new"))
    wheel_project.change("acme==1.0\nkernels==1.0\n", "acme==1.0\nkernels\n")
    assert "+kernels==1.0" in wheel_project.review().json["plan"]["patch"]
