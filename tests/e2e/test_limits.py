"""Input just below a limit gets its answer, and just above it an unchecked item of the kind `limit`."""

import zipfile

import pytest
from support.elf import laid_out_library
from support.server import Response

GIB = 2**30


def check(abibot, *arguments, index=None):
    config = abibot.config({"sources": {"python": [index.url if index else abibot.home]}})
    return abibot("wheel", *arguments, "--format=json", "--config", config).json


def past_limit(report, cause):
    return [(item["kind"], cause in item["reason"]) for item in report["unchecked"]] == [("limit", True)]


def test_needed_libraries(abibot, python_index):
    def needing(count):
        library = laid_out_library(needed=[f"libx{i}.so" for i in range(count)])
        return check(abibot, python_index.add("ops", str(count), {"ops/_ops.so": library}))

    assert len(needing(4096)["findings"]) == 4096
    assert past_limit(needing(4097), "4096 libraries")


@pytest.mark.parametrize(
    "symbol",
    [
        "_Z1f" + "P" * 250 + "i",
        "_Z1f" + "P" * 16000 + "i",
        "_Z1f" + "1aI" * 4000 + "i" + "E" * 4000,
        "_Z1f" + "i" * 16381,
        "_Z1f1aIiiE" + "".join(f"S_IS{digit}_S{digit}_E" for digit in "0123456789ABCDEFGHIJKLMNOPQRSTU"),
    ],
    ids=["deep", "too deep", "nested templates", "too long", "doubling"],
)
def test_a_symbol_past_a_limit_is_still_missing(abibot, python_index, symbol):
    provider = python_index.add("core", "1", {"core/libcore.so": laid_out_library(exports=["_Z1fi"])})
    consumer = python_index.add("ops", "1", {"ops/_ops.so": laid_out_library(["libcore.so"], [symbol])})
    assert [finding["rule"] for finding in check(abibot, consumer, "--with", provider)["findings"]] == [
        "missing-symbol"
    ]


def test_pasted_errors(abibot):
    def explain(count):
        text = "".join(f"ImportError: a.so: undefined symbol: f{i}\n" for i in range(count))
        return abibot("explain", "--offline", "--format=json", stdin=text).json

    assert not explain(1000).get("unchecked")
    assert past_limit(explain(1001), "1000 errors")


def test_what_a_wheel_unpacks_to(abibot, tmp_path):
    def declaring(*sizes):
        path = tmp_path / f"data-{sum(sizes)}-py3-none-any.whl"
        with zipfile.ZipFile(path, "w") as wheel:
            wheel.writestr("data-1.dist-info/METADATA", "Name: data\nVersion: 1\n")
            for number, size in enumerate(sizes):
                wheel.writestr(f"{number}.bin", b"")
                wheel.filelist[-1].file_size = size
        return check(abibot, path)

    assert declaring(8 * GIB, 8 * GIB, 8 * GIB, 8 * GIB - 100)["verdict"] == "ok"
    assert past_limit(declaring(8 * GIB + 1), "8 GB")
    assert past_limit(declaring(*[8 * GIB] * 4), "32 GB")


def test_redirects(abibot, python_index, http_server):
    wheel = python_index.add("pure", "1")

    def handle(request):
        left = int(request.path.split("/")[1])
        return Response(302, headers={"Location": f"/{left - 1}/{wheel.name}"}) if left else Response(200, body)

    body = wheel.read_bytes()
    url = http_server(handle).url
    assert check(abibot, f"{url}/10/{wheel.name}")["verdict"] == "ok"
    assert past_limit(check(abibot, f"{url}/11/{wheel.name}"), "more than 10 times")


def test_an_index_page(abibot, python_index):
    python_index.add("pure", "1")

    def with_page(change):
        def handle(request):
            response = python_index.handle(request)
            return Response(200, change(response.body)) if request.path.startswith("/simple/") else response

        python_index.server.handler = handle
        return check(abibot, "pure==1", index=python_index)

    assert with_page(lambda page: page + b"<span>" * 300_000)["verdict"] == "ok"
    assert past_limit(with_page(lambda page: page.ljust(2**26 + 1)), "67108864 bytes")
