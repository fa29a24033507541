"""Reviews of what a Dockerfile copies from other stages, against a real registry."""

from pathlib import Path

import pytest
from support.elf import shared

LIB = "usr/lib/x86_64-linux-gnu"


@pytest.fixture(scope="module")
def images(registry, tmp_path_factory):
    """`old` has glibc 2.36 and Python 3.12, and `new` 2.41 and 3.13. Each has a libtool.so.1 that is built on it."""
    for tag, glibc, python in ("old", "2.36", "3.12"), ("new", "2.41", "3.13"):
        folder = tmp_path_factory.mktemp(tag)
        (folder / "map").write_text(f"GLIBC_{glibc} {{ newest; }};")
        source = f'const char banner[] = "GNU C Library stable release version {glibc}."; void newest(void) {{}}'
        libc = shared(folder / "libc.so.6", source, "-nostdlib", f"-Wl,--version-script={folder}/map")
        tool = shared(folder / "libtool.so.1", "void newest(void); void tool(void) { newest(); }", "-nostdlib", libc)
        files = {
            f"{LIB}/libc.so.6": libc.read_bytes(),
            "opt/tool-1/lib/libtool.so.1.0": tool.read_bytes(),
            "opt/tool-1/lib/libtool.so.1": Path("libtool.so.1.0"),
            "opt/tool": Path("tool-1"),
            f"usr/local/bin/python{python}": "",
            "usr/local/bin/python3": Path(f"python{python}"),
        }
        registry.build(f"stage-{tag}", files)
        for name in "builder", "runtime":
            registry.push(f"stage-{tag}", f"{name}:{tag}")
    return registry


@pytest.fixture
def review(wheel_project, images):
    """Reviews the move of the builder's tag, and gives each new finding as severity and rule."""
    wheel_project.settings["sources"]["images"] = {"registry.example": images.url}

    def run(build, ship, runtime="old"):
        text = "FROM registry.example/builder:{} AS builder\n{}\nFROM registry.example/runtime:{}\n{}\n"
        wheel_project.change(*({"Dockerfile": text.format(tag, build, runtime, ship)} for tag in ("old", "new")))
        report = wheel_project.review().json
        found = [f"{each['severity']} {each['rule']}" for each in report["findings"] if each["status"] == "new"]
        return found, report

    return run


PROGRAM = "COPY --from=builder /src/out/tool /usr/local/bin/tool"


@pytest.mark.parametrize(
    ("build", "runtime", "expected"),
    [
        ("RUN cargo build --release", "old", ["warning stage-mismatch"]),
        ("RUN make\nFROM scratch AS builder2", "old", ["warning stage-mismatch"]),
        ("RUN cargo build --release", "new", []),
        ("RUN cargo build --target x86_64-unknown-linux-musl", "old", []),
        ("RUN CGO_ENABLED=0 go build -o /src/out/tool", "old", []),
    ],
)
def test_a_program_from_a_newer_glibc_is_a_warning(review, build, runtime, expected):
    ship = PROGRAM
    if "builder2" in build:
        build, ship = f"{build}\n{PROGRAM}", "COPY --from=builder2 /usr/local/bin /usr/bin"
    assert review(build, ship, runtime)[0] == expected


def test_another_cuda_major_is_told_from_the_tags(wheel_project):
    text = "FROM nvidia/cuda:{}-devel-ubuntu24.04 AS builder\nRUN make\nFROM nvidia/cuda:12.8.1-base-ubuntu24.04\n"
    for version, warnings in ("12.9.1", 0), ("13.0.1", 1):
        wheel_project.change(*({"Dockerfile": text.format(tag) + PROGRAM} for tag in ("12.8.1", version)))
        found = wheel_project.review("--offline").findings(severity="warning")
        assert [each["rule"] for each in found] == ["stage-mismatch"] * warnings


def test_an_environment_of_another_python_is_an_error(review):
    build, ship = "RUN python3 -m venv /opt/venv", "COPY --from=builder /opt/venv /opt/venv"
    assert review(build, ship)[0] == ["error python-mismatch"]
    assert review(build, ship, "new")[0] == []
    assert review(build, f"{ship}\nRUN apt-get install -y python3.13")[0] == []


def test_a_copied_library_is_loaded_in_the_last_image(review):
    ship = f"COPY --from=builder /opt/tool/lib/libtool.so.1 /{LIB}/"
    found, report = review("", ship)
    assert found == ["error missing-version"]
    assert "GLIBC_2.41" in report["findings"][0]["message"]
    assert report["unchecked"] == []
    assert review("", "COPY --from=builder /opt/tool /srv/tool")[0] == ["warning missing-version"]


def test_a_copied_library_serves_a_wheel(review, wheel_project, python_index, tmp_path):
    tool = shared(tmp_path / "libtool.so.1", "void tool(void) {}", "-nostdlib")
    user = shared(tmp_path / "_user.so", "void tool(void); void PyInit__user(void) { tool(); }", "-nostdlib", tool)
    python_index.add("user", "1", {"user/_user.so": user.read_bytes()}, tag="py3-none-any")
    start = "FROM registry.example/runtime:old\nRUN pip install user==1\n"
    copy = "COPY --from=registry.example/builder:old /opt/tool/lib/libtool.so* "
    wheel_project.change({"Dockerfile": f"{start}{copy}/{LIB}/\n"}, {"Dockerfile": f"{start}{copy}/srv/\n"})
    [error] = wheel_project.review().findings()
    assert (error["rule"], error["library"]) == ("missing-library", "libtool.so.1")
