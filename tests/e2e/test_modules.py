"""Rules on how Python loads modules, held to the real loader and to the plan."""

import sys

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
    assert "+numpy==1.26.4" in result.json()["plan"]["patch"]
