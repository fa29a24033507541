"""`abibot explain` on the real loader's and linkers' messages, as they arrive in a paste."""

import subprocess
import sys

import pytest
from support.elf import shared_cxx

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
