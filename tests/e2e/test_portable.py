"""The archive and the wheel, made from this build, and their way from a tag to a user's workflow."""

import json
import os
import shutil
import ssl
import sys
import zipfile
from pathlib import Path

import pytest
from support.action import PUBLISHER, run_action
from support.bot import BREAK
from support.example import BREAKING
from support.files import write_files, write_programs
from support.program import BUILD, ROOT, clean_environment
from support.server import Response, folder_handler
from support.tools import cannot_run, output_of, require_bubblewrap, require_tool, run


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    if "-fsanitize" in (BUILD / "CMakeCache.txt").read_text():
        pytest.skip("a sanitized build is not packaged")
    require_tool("patchelf")
    folder = tmp_path_factory.mktemp("packages")
    environment = os.environ | {"ABIBOT_REPOSITORY": PUBLISHER}
    output_of(sys.executable, ROOT / "deploy/package/portable.py", BUILD, folder, env=environment)
    return folder


@pytest.fixture(scope="module")
def tree(packages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("un packed")
    output_of("tar", "-xf", *packages.glob("*.tar.gz"), "-C", folder, "--strip-components=1")
    return folder


@pytest.fixture
def bare_root(tree, tmp_path):
    """Runs the archive's abibot on a system of nothing but glibc 2.34, with the test's own folder and the `mounts`."""
    glibc = Path(os.environ.get("ABIBOT_OLDEST_GLIBC", "/absent"))
    if not glibc.is_dir() or os.uname().machine != "x86_64":
        cannot_run("glibc 2.34 for x86-64 is not installed; ./dev installs it where micromamba is present")
    command = [require_bubblewrap(), "--proc", "/proc", "--dev", "/dev", "--dir", "/tmp", "--bind", tmp_path, tmp_path]
    for name in ("ld-linux-x86-64.so.2", "libc.so.6", "libm.so.6", "libpthread.so.0", "libresolv.so.2"):
        command += ["--ro-bind", glibc / name, f"/lib64/{name}"]
    # Clang's files in memory have this folder's name too.
    command += ["--ro-bind", tree, "/abibot"]

    def start(*arguments, mounts=(), **env):
        return run(*command, *mounts, "/abibot/bin/abibot", *arguments, env={"HOME": str(tmp_path)} | env)

    return start


@pytest.fixture
def demo(example, abibot):
    """The arguments of the example's review, and what the program of the build folder prints for them."""
    example.project.commit(BREAKING)
    review = ["review", "--offline", "--repo", example.project.path, "--base", example.base]
    review += ["--config", abibot.config(example.settings())]
    expected = abibot(*review).out
    assert "does not compile for batch" in expected
    return review, expected


def test_the_archive_reviews_with_nothing_but_the_oldest_glibc(bare_root, demo):
    review, expected = demo
    done = bare_root(*review)
    assert (done.returncode, done.stderr, done.stdout) == (1, "", expected)


@pytest.mark.parametrize(("platform", "size"), [("x86_64", 144), ("aarch64", 128)])
def test_the_archive_has_the_headers_of_both_platforms(bare_root, tmp_path, platform, size):
    header = "#include <string>\n#include <sys/stat.h>\nstruct File { %s };\nvoid open(File, std::string);\n"
    write_files(tmp_path, {"old/api.hpp": header % "int status;", "new/api.hpp": header % "struct stat status;"})
    done = bare_root("headers", tmp_path / "old", tmp_path / "new", "--platform", platform, "--format", "json")
    assert json.loads(done.stdout)["unchecked"] == []
    assert f"{size} bytes" in done.stdout


def test_no_header_or_library_of_the_host_is_used(tree, abibot, tmp_path):
    write_files(tmp_path, {"sdk/api.h": "#include <zlib.h>\nvoid pack(z_stream);\n", "lib/libstdc++.so.6": "no ELF"})
    compare = ["headers", tmp_path / "sdk", tmp_path / "sdk"]
    assert abibot(*compare).status == 0
    environment = clean_environment(abibot.home) | {"LD_LIBRARY_PATH": str(tmp_path / "lib")}
    done = run(tree / "bin/abibot", *compare, env=environment)
    assert done.returncode == 3 and "zlib.h" in done.stdout, done.stderr


@pytest.mark.parametrize(
    "place", ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", ""]
)
def test_the_certificates_of_the_host_are_found(bare_root, abibot, certificate, http_server, refusing_url, place):
    proxy = http_server(lambda _: Response(404))
    proxy.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    proxy.tls.load_cert_chain(certificate / "tls.crt", certificate / "tls.key")
    config = abibot.config({"sources": {"python": refusing_url.replace("http:", "https:")}})
    mounts = ["--ro-bind", certificate / "tls.crt", place] if place else []
    done = bare_root("wheel", "acme==1.0", "--config", config, mounts=mounts, https_proxy=proxy.url)
    assert proxy.tunnels and bool(proxy.requests) == bool(place), done.stdout + done.stderr


def test_all_that_is_bundled_has_its_notice(tree):
    notices = tree / "share/doc/abibot/notices"
    listed = (notices / "README").read_text()
    for package in ("libcurl4", "libstdc++6", "libclang-19-dev", "nlohmann-json3-dev", "linux-libc-dev"):
        assert f"\n{package} " in listed and "opyright" in (notices / package).read_text()
    assert (notices / "common-licenses/LGPL-2.1").is_file()
    assert "gtest" not in listed


def test_the_wheel_installed_by_pip_reviews_and_does_not_disturb_its_environment(packages, demo, tmp_path):
    review, expected = demo
    (wheel,) = packages.glob("abibot-*.whl")
    prefix, environment = tmp_path / "venv", clean_environment(tmp_path)
    output_of(sys.executable, "-m", "venv", "--without-pip", prefix)
    pip = [sys.executable, "-m", "pip", "--python", prefix / "bin/python", "--isolated"]
    output_of(*pip, "install", "--no-index", "--disable-pip-version-check", wheel, env=environment)
    done = run(prefix / "bin/abibot", *review, env=environment)
    assert (done.returncode, done.stderr, done.stdout) == (1, "", expected)
    own = output_of(prefix / "bin/abibot", "check", "--env", prefix, "--offline", "--format", "json", env=environment)
    assert json.loads(own)["findings"] == []
    assert "abibot/share/doc/abibot/notices/README" in zipfile.ZipFile(wheel).namelist()


def test_uvx_runs_the_wheel_which_writes_the_workflow_of_its_own_release(packages, repository, tmp_path):
    uvx = [require_tool("uvx"), "--offline", "--python", sys.executable, "--from", *packages.glob("*.whl"), "abibot"]
    version = output_of(*uvx, "--version", env=clean_environment(tmp_path)).split()[1]
    output_of(*uvx, "init", "--workflow", cwd=repository.path, env=clean_environment(tmp_path))
    written = (repository.path / ".github/workflows/abibot.yml").read_text()
    assert f"uses: {PUBLISHER}/deploy/action@v{version}\n" in written


# They stand for the build in a container, the registry and GitHub's releases.
RELEASE_TOOLS = {
    "docker": """#!/bin/bash
echo "$*" >>"$SITE/docker"
if [[ $* == *"--target packages --output dist"* ]]; then cp -r "$PACKAGES" dist; fi
""",
    "gh": """#!/bin/bash
files=()
for word in "$@"; do
  if [[ $word == dist/* ]]; then files+=("$word"); fi
  if [[ $previous == --repo ]]; then folder=$SITE/$word/releases/download/$3; fi
  previous=$word
done
mkdir -p "$folder" && cp "${files[@]}" "$folder" && cat >"$SITE/notes"
""",
}


def test_a_tag_is_published_and_the_action_goes_from_its_download_to_the_comment(packages, bot, http_server, tmp_path):
    site, checkout, tools = (tmp_path / name for name in ("site", "checkout", "tools"))
    write_programs(tools, RELEASE_TOOLS)
    for folder in ("deploy", "tests/example"):
        shutil.copytree(ROOT / folder, checkout / folder)
    shutil.copy(ROOT / "CMakeLists.txt", checkout)
    site.mkdir()
    server = http_server(folder_handler(site))
    tag = "v" + bot.program("--version").out.split()[1]
    env = {"PATH": f"{tools}:{os.defpath}", "SITE": site, "PACKAGES": packages, "GH_TOKEN": "t", "GITHUB_ACTOR": "a"}
    env |= {"GITHUB_SERVER_URL": server.url, "GITHUB_REPOSITORY": PUBLISHER}

    def release(step, tag):
        return run("deploy/package/release.sh", step, cwd=checkout, env=env | {"GITHUB_REF_NAME": tag})

    assert "is not the version" in release("build", tag + "1").stdout
    assert [release(step, tag).returncode for step in ("build", "push", "publish")] == [0, 0, 0]
    assert f"push ghcr.io/acme/abibot:{tag[1:]}-{os.uname().machine}\n" in (site / "docker").read_text()
    published = site / PUBLISHER / "releases/download" / tag
    assert output_of("sha256sum", "--check", "SHA256SUMS", cwd=published).count(": OK") == 3
    assert f"uses: {PUBLISHER}/deploy/action@{tag}\n" in (published / "abibot.yml").read_text()
    notes = (site / "notes").read_text().replace("$(uname -m)", os.uname().machine)
    for file in (*published.glob("*.whl"), published / "abibot.yml"):
        assert f"{server.url}/{file.relative_to(site)}" in notes

    bot.push(BREAKING)
    runner = bot.pull_workflow() | {"PATH": os.defpath, "GITHUB_SERVER_URL": server.url}
    done = run_action(bot, runner, config=bot.options()[1])
    assert done.returncode == 1, done.stdout + done.stderr
    assert BREAK in bot.comment()
    assert server.requests[-1].path.endswith(".tar.gz")


def test_actionlint_accepts_the_workflows():
    files = [ROOT / ".github/workflows/release.yml", ROOT / "deploy/workflows/abibot.yml"]
    assert output_of(require_tool("actionlint"), *files) == ""
