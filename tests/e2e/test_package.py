"""The Debian package, unpacked under a prefix that it was not built for."""

import os
import re

import pytest
from support.example import BREAKING
from support.program import BUILD, PROGRAM, ROOT, clean_environment
from support.tools import output_of, require_tool, run

CONSUMER_PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)
find_package(abibot 0.1 REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE abibot::analyzers)
"""

CONSUMER = r"""
#include <iostream>

#include <abibot/header_changes.hpp>
#include <abibot/headers.hpp>
#include <analyzers/symbol/signature.hpp>

abibot::HeaderModel model_of(const std::string& header) {
  return abibot::read_headers({.tree = {{"api.h", header}}}, {.language = "c++"});
}

int main() {
  const auto found = abibot::compare(model_of("void resize(unsigned);"), model_of("void resize(unsigned long);"));
  for (const auto& change : found.changes) {
    std::cout << change.old_symbol << " -> " << abibot::demangle(change.new_symbol).value().text() << '\n';
  }
}
"""


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    require_tool("dpkg-shlibdeps")
    folder = tmp_path_factory.mktemp("package")
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    (made,) = folder.glob("abibot_*.deb")
    return made


@pytest.fixture(scope="module")
def prefix(package):
    output_of("dpkg-deb", "--extract", package, package.parent / "else where")
    return package.parent / "else where/usr"


def test_the_parser_loads_no_library_for_the_network():
    needed = output_of("readelf", "--dynamic", PROGRAM.with_name("abibot-parse"))
    assert re.findall(r"\[lib(elf|curl|git2|cpprest|pq)\.", needed) == ["elf"]


def test_the_package_names_what_the_programs_need(package):
    depends = re.findall(r"(?:^|[,|] )([^ ,\n]+)", output_of("dpkg-deb", "--field", package, "Depends"))
    assert {"libgit2-1.5", "libclang-common-19-dev", "libcpprest2.10", "libstdc++-dev"} <= set(depends)


def test_the_installed_program_reviews_with_its_own_helpers(prefix, example, abibot):
    example.project.commit(BREAKING)
    command = [prefix / "bin/abibot", "review", "--offline", "--base", example.base]
    command += ["--config", abibot.config(example.settings())]
    environment = clean_environment(abibot.home)
    done = run(*command, cwd=example.project.path, env=environment)
    assert done.returncode == 1 and "does not compile" in done.stdout, done.stderr


def test_the_man_page_and_the_completion_are_where_they_are_looked_for(prefix):
    page = output_of(require_tool("man"), "abibot", env={"PATH": f"{prefix}/bin:{os.defpath}", "MANWIDTH": "120"})
    assert "--database URL" in page
    script = 'source "$0"; COMP_WORDS=(abibot serve --dat) COMP_CWORD=2; _abibot; echo "${COMPREPLY[@]}"'
    assert output_of("bash", "-c", script, prefix / "share/bash-completion/completions/abibot") == "--database\n"


def test_another_project_links_the_analyzers(prefix, tmp_path):
    # A sanitized library needs the same compiler and flags.
    cache = (BUILD / "CMakeCache.txt").read_text()
    toolchain = re.findall(r"^CMAKE_(?:CXX_COMPILER|CXX_FLAGS|EXE_LINKER_FLAGS):.*", cache, re.MULTILINE)
    options = [f"-D{setting}" for setting in (*toolchain, f"CMAKE_PREFIX_PATH={prefix}")]
    (tmp_path / "CMakeLists.txt").write_text(CONSUMER_PROJECT)
    (tmp_path / "main.cpp").write_text(CONSUMER)
    output_of("cmake", "-S", tmp_path, "-B", tmp_path, "-G", "Ninja", *options)
    output_of("cmake", "--build", tmp_path)
    assert f"{ROOT}/include" not in (tmp_path / "build.ninja").read_text()
    assert output_of(tmp_path / "consumer", env=clean_environment(tmp_path)) == "_Z6resizej -> resize(unsigned long)\n"
