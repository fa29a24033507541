"""`abibot wheel` on wheels and files: the loader's model, explanations, and what binaries say beside their labels."""

import pytest
from support.elf import shared, shared_cxx

CORE = "int core(void) { return 1; }"
USES_CORE = "int core(void); int run(void) { return core(); }"


def check(abibot, consumer, *providers, settings=None):
    options = [f"--with={provider}" for provider in providers] + ["--config", abibot.config(settings or {})]
    return abibot("wheel", consumer, *options, "--offline", "--format", "json")


def rules(result):
    return sorted((finding["rule"], finding["severity"]) for finding in result.json["findings"])


@pytest.mark.parametrize(
    ("needed", "provided", "said"),
    [
        ("void f(char, int)", "void f(char, unsigned)", "parameter 2"),
        ("void f(int)", "void f(int, bool)", "bool"),
        ("void f(int, bool)", "void f(int)", "bool"),
        ("void f(S&)", "void f(const S&)", "const"),
        ("void f(S)", "void f(S&&)", "&&"),
        ("void f(int)", "inline namespace v2 { void f(int) {} } void unrelated()", "v2"),
        ("void f(std::string)", "void unrelated()", "Nothing near it"),
    ],
)
def test_a_missing_symbol_is_explained_by_the_nearest(abibot, tmp_path, needed, provided, said):
    start = "#include <string>\nnamespace acme { struct S {};"
    library = shared_cxx(tmp_path / "lib/libacme.so", f"{start} {provided} {{}} }}")
    consumer = shared_cxx(tmp_path / "ext.so", f"{start} {needed}; }} auto use = &acme::f;", library)
    result = check(abibot, consumer, library.parent)
    (finding,) = result.json["findings"]
    assert (result.status, finding["rule"], finding["entity"]) == (1, "missing-symbol", "acme::f")
    assert said in finding["message"]
    assert ("provided" in finding) == (said != "Nothing near it")


def test_the_other_string_abi_is_named(abibot, tmp_path):
    declaration = "#include <string>\nvoid f(const std::string&)"
    library = shared_cxx(tmp_path / "lib/libacme.so", declaration + " {}")
    consumer = shared_cxx(tmp_path / "ext.so", declaration + "; auto use = &f;", "-D_GLIBCXX_USE_CXX11_ABI=0", library)
    assert "_GLIBCXX_USE_CXX11_ABI" in str(check(abibot, consumer, library.parent).json["findings"])


def test_aarch64_is_checked_and_a_library_for_another_machine_is_passed_over(abibot, tmp_path):
    arm = {"compiler": "aarch64-linux-gnu-gcc"}
    good = shared(tmp_path / "good/libcore.so", CORE, **arm)
    bad = shared(tmp_path / "bad/libcore.so", "int other;", **arm)
    foreign = shared(tmp_path / "foreign/libcore.so", CORE)
    consumer = shared(tmp_path / "ext.so", USES_CORE, good, **arm)
    assert check(abibot, consumer, foreign.parent, good.parent).status == 0
    assert rules(check(abibot, consumer, foreign.parent, bad.parent)) == [("missing-symbol", "error")]


def test_python_and_the_driver_are_taken_as_present(abibot, tmp_path):
    driver = shared(tmp_path / "driver/libcuda.so.1", "void cuInit(void) {}")
    source = "void cuInit(void); void PyErr_Clear(void); void run(void) { cuInit(); PyErr_Clear(); }"
    assert check(abibot, shared(tmp_path / "ext.so", source, driver)).json["verdict"] == "ok"


def test_one_alternative_that_loads_is_enough(abibot, tmp_path, python_index):
    files = {"kit/__init__.py": b"import ctypes\nctypes.CDLL(f'libkit_cuda{major()}.so')\n"}
    for major in (12, 13):
        runtime = shared(tmp_path / f"cuda{major}/libcudart.so.{major}", CORE)
        files[f"kit/libkit_cuda{major}0.so"] = shared(tmp_path / f"kit{major}.so", USES_CORE, runtime).read_bytes()
    wheel = python_index.add("kit", "1.0", files, tag="py3-none-linux_x86_64")
    assert check(abibot, wheel, tmp_path / "cuda13").status == 0
    (tmp_path / "empty").mkdir()
    assert check(abibot, wheel, tmp_path / "empty").status == 1


NEW_GLIBC = "void arc4random_buf(void); void run(void) { arc4random_buf(); }"


@pytest.mark.parametrize(
    ("tag", "member", "source", "kept"),
    [
        ("py3-none-manylinux_2_36_x86_64", "ext.so", NEW_GLIBC, True),
        ("py3-none-manylinux_2_28_x86_64", "ext.so", NEW_GLIBC, False),
        ("py3-none-manylinux_2_28_aarch64", "ext.so", CORE, False),
        ("cp310-abi3-linux_x86_64", "ext.abi3.so", CORE, True),
        ("cp310-abi3-linux_x86_64", "ext.cpython-310-x86_64-linux-gnu.so", CORE, False),
        ("cp312-cp312-linux_x86_64", "ext.cpython-311-x86_64-linux-gnu.so", CORE, False),
    ],
)
def test_a_tag_is_held_to_the_binaries(abibot, tmp_path, python_index, tag, member, source, kept):
    binary = shared(tmp_path / "ext.so", source).read_bytes()
    wheel = python_index.add("kit", "1.0", {f"kit/{member}": binary}, tag=tag)
    assert (("tag-mismatch", "warning") in rules(check(abibot, wheel))) != kept


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:40],
        lambda data: data[: len(data) // 4],
        lambda data: data[:32] + b"\xff" * 8 + data[40:],
    ],
    ids=["header cut", "segments cut", "program headers outside"],
)
def test_a_damaged_provider_is_unchecked_and_not_cached(abibot, tmp_path, damage):
    library = shared(tmp_path / "lib/libcore.so", CORE)
    consumer = shared(tmp_path / "ext.so", USES_CORE, library)
    whole = library.read_bytes()
    library.write_bytes(damage(whole))
    result = check(abibot, consumer, library.parent)
    assert (result.status, rules(result)) == (3, [])
    assert "libcore.so" in str(result.json["unchecked"])
    library.write_bytes(whole)
    assert check(abibot, consumer, library.parent).status == 0


@pytest.mark.parametrize(("cut", "verdict"), [("libspare.so", "ok"), ("libcore.so", "incomplete")])
def test_a_damaged_library_beside_a_large_one_counts_only_if_it_is_needed(abibot, tmp_path, python_index, cut, verdict):
    core = shared(tmp_path / "libcore.so", CORE)
    large = shared(tmp_path / "liblarge.so", USES_CORE, core, "-Wl,-rpath,$ORIGIN")
    files = {"kit/libcore.so": core.read_bytes(), "kit/libspare.so": core.read_bytes()}
    files["kit/liblarge.so"] = large.read_bytes() + bytes(64 << 20)
    files[f"kit/{cut}"] = files[f"kit/{cut}"][:2000]
    wheel = python_index.add("kit", "1.0", files, tag="py3-none-linux_x86_64")
    consumer = shared(tmp_path / "ext.so", "int run(void); void* use = run;", large)

    result = check(abibot, consumer, wheel)

    assert (result.json["verdict"], "truncated ELF file" in result.out) == (verdict, verdict == "incomplete")
