"""`abibot explain` on the real loader's and linkers' messages, as they arrive in a paste."""

import re
import subprocess
import sys

import pytest
import yaml
from support import acme
from support.elf import shared_cxx
from support.program import ROOT

SYMBOL = "_ZN4acme5checkEiRNS_4ListIiEES2_"
MESSAGE = f"ImportError: /venv/kit/ops.so: undefined symbol: {SYMBOL}"
START = "namespace acme { template <class T> struct List; void check(%s, List<int>&, List<int>&)"


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    return shared_cxx(tmp_path_factory.mktemp("lib") / "libacme.so", START % "unsigned" + " {} }").parent


def explained(abibot, text, *options):
    return abibot("explain", "-", *options, "--offline", "--format", "json", stdin=text)


def assert_names_the_parameter(result):
    (finding,) = result.json["findings"]
    assert (finding["rule"], finding["entity"]) == ("missing-symbol", "acme::check")
    (difference,) = finding["differences"]
    assert (difference["parameter"], difference["needed"], difference["provided"]) == (1, "int", "unsigned int")


@pytest.mark.parametrize(
    "text",
    [
        MESSAGE,
        f"[rank3]: E   {MESSAGE}\n[rank4]: E   {MESSAGE}\n",
        f"2026-01-05T03:56:27.5654270Z #12 14.52 \x1b[31m{MESSAGE}\x1b[0m\r\n",
        f"> UserWarning: Failed to load: ['{MESSAGE}'];",
        MESSAGE.replace(SYMBOL, SYMBOL.strip("_")),
        MESSAGE.replace("_", "\\_"),
        MESSAGE + "RuntimeError: worker died",
        MESSAGE.replace("symbol: ", "symbol:\n"),
        f"│ {MESSAGE} │",
        f"undefined symbol: {SYMBOL}\t(./ops.so)",
        f"Error relocating /venv/kit/ops.so: {SYMBOL}: symbol not found",
    ],
)
def test_wrappers_prefixes_and_damage_are_seen_through(abibot, provider, text):
    assert_names_the_parameter(explained(abibot, text, "--with", provider))


def test_the_real_loader_and_linkers_are_understood(abibot, provider, tmp_path):
    source = START % "int" + "; } auto use = &acme::check; int main() {}"
    extension = shared_cxx(tmp_path / "ext.so", source)
    link = ["clang++-19", "-x", "c++", "-", "-o", tmp_path / "program"]
    load = [sys.executable, "-c", f"import ctypes; ctypes.CDLL('{extension}')"]
    for command in (load, [*link, "-fuse-ld=bfd"], [*link, "-fuse-ld=lld-19"]):
        message = subprocess.run(command, input=source, capture_output=True, text=True).stderr
        assert_names_the_parameter(explained(abibot, message, "--with", provider))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (MESSAGE, {"rule": "missing-symbol", "entity": "acme::check", "symbol": SYMBOL}),
        (
            "OSError: libcudart.so.12: cannot open shared object file: No such file or directory",
            {"rule": "missing-library", "library": "libcudart.so.12"},
        ),
        (
            "/lib/libstdc++.so.6: version `CXXABI_1.3.15' not found (required by /venv/ops.so)",
            {"rule": "missing-version", "version": "CXXABI_1.3.15", "object": "/venv/ops.so"},
        ),
    ],
)
def test_without_a_provider_the_kind_of_failure_is_named(abibot, text, expected):
    (finding,) = explained(abibot, text).json["findings"]
    assert {key: finding[key] for key in expected} == expected


def test_a_text_without_an_error_is_never_fine(abibot):
    assert explained(abibot, "all tests passed").status == 3


def test_a_name_that_would_print_as_gigabytes_stays_mangled(abibot):
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    symbol = "_Z1f1AIiE" + "".join(f"S_IS{digit}_S{digit}_E" for digit in digits)
    result = explained(abibot, f"ops.so: undefined symbol: {symbol}")
    assert result.json["findings"][0]["symbol"] == symbol
    assert len(result.out) < 10_000


@pytest.mark.parametrize(
    "text",
    [
        f"ImportError: dlopen(/venv/kit/ops.so, 0x0002): symbol not found in flat namespace '_{SYMBOL}'",
        f"dlopen(/venv/kit/ops.so, 0x0006): Symbol not found: _{SYMBOL}\n  Referenced from: <5A1B> /venv/kit/ops.so\n",
        'Undefined symbols:\n  "acme::check(int, acme::List<int>&, acme::List<int>&)", referenced from:\n  _run in a.o',
    ],
)
def test_the_wording_of_macos_is_understood(abibot, provider, text):
    assert_names_the_parameter(explained(abibot, text, "--with", provider))


SYMPTOMS = yaml.safe_load((ROOT / "config/symptoms.yaml").read_text())


@pytest.mark.parametrize("entry", SYMPTOMS["messages"], ids=lambda entry: entry["texts"][0][:30])
def test_each_known_message_is_found_in_a_wrapped_log(abibot, entry):
    for pattern in entry["texts"]:
        text = re.sub(r"{(\w+)}", r"the-\1.1", pattern).replace(" ", "\r\n  ", 1)
        [finding] = explained(abibot, f"[rank0]: RuntimeError: {text}. More follows.").findings()
        assert (finding["rule"], finding["subject"]) == (
            entry["rule"],
            re.sub(r"{(\w+)}", r"the-\1.1", entry["subject"]),
        )
        assert "{" not in finding["headline"] + finding["message"] + finding["fix"]


@pytest.mark.parametrize(
    ("symbol", "owner"),
    [
        ("__isoc23_sscanf", "glibc has"),
        ("_ZNSt3__15mutex4lockEv", "belongs to libc++"),
        ("_ZN4acme3setERKNSt3__15mutexE", "is built with libc++"),
        ("_ZSt28__throw_bad_array_new_lengthv", "belongs to libstdc++"),
        ("cuTensorMapEncodeTiled", "GPU driver"),
        ("cudaMalloc", "CUDA runtime"),
        ("ompi_mpi_int", "Open MPI"),
    ],
)
def test_a_prefix_names_its_library(abibot, symbol, owner):
    assert owner in explained(abibot, f"a.so: undefined symbol: {symbol}").findings()[0]["message"]


def test_a_library_without_rtti_is_named_as_such(abibot, tmp_path):
    source = "namespace acme { struct Sink { virtual ~Sink(); }; Sink::~Sink() {} }"
    for flags, said in (["-fno-rtti"], True), ([], False):
        library = shared_cxx(tmp_path / str(said) / "libacme.so", source, *flags)
        for name in "_ZTIN4acme4SinkE", "typeinfo for acme::Sink":
            [finding] = explained(abibot, f"a.o: undefined reference to `{name}'", "--with", library).findings()
            assert ("without RTTI" in finding["message"]) == said


@pytest.mark.parametrize("text", ["operator kernels::nms does not exist", "WARNING Failed to import from kernels._C"])
def test_a_package_that_only_did_not_load_is_checked(abibot, python_index, text):
    acme.add_releases(python_index)
    wheel = python_index.add("kernels", "1.0", acme.extension("kernels", "old"))
    config = abibot.config({"sources": {"python": [python_index.url]}})
    given = ["--with", wheel, "--config", config, "--format=json"]
    [cause] = abibot("explain", *given, "--with", "acme==2.0", stdin=text).findings()
    assert (cause["rule"], cause["subject"]) == ("missing-symbol", "kernels")
    healthy = abibot("explain", *given, "--with", "acme==1.0", stdin=text).json
    assert healthy["verdict"] != "ok" and "No ABI break" not in healthy["summary"]
