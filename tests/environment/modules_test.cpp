// Rules that judge a module by more than its symbols.

#include <memory>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "analyzers/wheel/check.hpp"
#include "analyzers/wheel/import_graph.hpp"
#include "bot/compare/difference.hpp"
#include "bot/rules/check.hpp"
#include "tests/environment/world.hpp"

namespace abibot {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string with_strings(const std::vector<std::string>& strings) {
  std::string source;
  for (std::size_t i = 0; i < strings.size(); ++i)
    source += "__attribute__((used)) static const char s" + std::to_string(i) + "[] = \"" + strings[i] + "\";\n";
  return source;
}

/// The extension module `_ext`, which holds the strings and calls `used()` if it links anything.
std::string module_with(const std::vector<std::string>& strings, const FileTree& links = {}) {
  const std::string call = links.empty() ? "" : "used();";
  return compiled("_ext.so",
                  with_strings(strings) + "int used(); extern \"C\" void* PyModuleDef_Init(void*);\n" +
                      "extern \"C\" void* PyInit__ext() {" + call + " return PyModuleDef_Init(0); }",
                  links);
}

FileTree library_named(const std::string& soname) {
  return {{soname, compiled(soname, "int used() { return 1; }")}};
}

Package package_from(const std::string& name, const FileTree& members, const std::string& version = "1.0") {
  Package package{.name = name, .version = version, .key = name};
  for (const auto& [path, bytes] : members) package.files[path] = {.size = bytes.size()};
  package.read_elf = [members](const std::vector<std::string>& paths) {
    std::vector<ElfReading> readings;
    readings.reserve(paths.size());
    for (const auto& path : paths) readings.push_back({std::make_shared<ElfFacts>(read_elf(members.at(path)))});
    return readings;
  };
  package.read_files = [members](const std::vector<std::string>& paths) {
    FileTree files;
    for (const auto& path : paths) {
      if (members.contains(path)) files.emplace(path, members.at(path));
    }
    return files;
  };
  return package;
}

Report loaded(const Package& consumer, const std::vector<Package>& providers = {}, const System& system = {}) {
  return check_packages({consumer}, providers, system, {.explain = false, .all_rules = false});
}

TEST(ApiTables, AModuleThatNamesOnlyTheOldPlaceFailsOnTheNewMajor) {
  const System system{.catalogue = {{.name = "grid",
                                     .wheels = {"grid"},
                                     .api_tables = {"_GRID_API"},
                                     .api_modules = {{1, "grid.core._impl"}, {2, "grid._core._impl"}}}}};
  const auto outline = [&](const std::vector<std::string>& strings, const std::string& version) {
    return outline_of(loaded(package_from("user", {{"user/_ext.so", module_with(strings)}}),
                             {package_from("grid", {}, version)}, system));
  };
  const std::vector<std::string> old = {"_GRID_API", "grid.core._impl"};
  EXPECT_THAT(outline(old, "2.0.0"), ElementsAre("error c-api-mismatch user"));
  EXPECT_THAT(outline(old, "3.1"), ElementsAre("error c-api-mismatch user"));
  EXPECT_THAT(outline(old, "1.26.4"), IsEmpty());
  for (const char* version : {"1.26.4", "2.0.0"})
    EXPECT_THAT(outline({"_GRID_API", "grid.core._impl", "grid._core._impl"}, version), IsEmpty());
  EXPECT_THAT(outline({"grid.core._impl"}, "2.0.0"), IsEmpty());
}

TEST(Internals, TwoKeysMatterOnlyWithASharedClass) {
  const auto owner = package_from(
      "zoo",
      {{"zoo/_ext.so", module_with({"__bind_internals_v4__", "N3zoo3PetE", "Pet", "N4bind6objectE", "object"})}});
  const auto outline = [&](const std::vector<std::string>& strings) {
    Package user = package_from("user", {{"user/_ext.so", module_with(strings)}});
    user.requires_dist = {"zoo>=1"};
    return outline_of(loaded(user, {owner}));
  };
  EXPECT_THAT(outline({"__bind_internals_v5__", "N3zoo3PetE"}), ElementsAre("warning internals-mismatch user"));
  EXPECT_THAT(outline({"__bind_internals_v4__", "N3zoo3PetE"}), IsEmpty());
  EXPECT_THAT(outline({"__bind_internals_v5__", "N3zoo4CageE", "N4bind6objectE"}), IsEmpty());
}

TEST(ExecutableStack, IsRefusedFromGlibc241UnlessATunableAllowsIt) {
  Package package = package_from("user", {{"user/_ext.so", module_with({})}});
  EXPECT_THAT(outline_of(loaded(package, {}, {.glibc = "2.41"})), IsEmpty());
  package.read_elf = [](const auto&) {
    auto facts = std::make_shared<ElfFacts>(read_elf(module_with({})));
    facts->stack = ElfFacts::Stack::executable;
    return std::vector<ElfReading>{{facts}};
  };
  const auto outline = [&](const std::string& glibc, const std::string& tunables = "") {
    return outline_of(loaded(package, {}, {.glibc = glibc, .tunables = tunables}));
  };
  EXPECT_THAT(outline("2.41"), ElementsAre("error executable-stack user"));
  EXPECT_THAT(outline("2.42", "glibc.rtld.execstack=1"), ElementsAre("error executable-stack user"));
  EXPECT_THAT(outline("2.41", "glibc.malloc.check=3:glibc.rtld.execstack=2"), IsEmpty());
  for (const char* older : {"2.40", "2.5", ""}) EXPECT_THAT(outline(older), IsEmpty());
}

TEST(LostLibraries, CountOnlyIfNoOtherVersionThatIsNamedIsThere) {
  World world;
  const auto opener = [](const std::vector<std::string>& names) {
    return compiled(
        "libopen.so",
        with_strings(names) + "extern \"C\" void* dlopen(const char*, int); void* f() { return dlopen(s0, 2); }");
  };
  world.wheels->add("dnn", "8", {.members = library_named("libcudnn.so.8")});
  world.wheels->add("dnn", "9", {.members = library_named("libcudnn.so.9")});
  world.wheels->add("strict", "1", {.members = {{"strict/libopen.so", opener({"libcudnn.so.8"})}}});
  world.wheels->add("either", "1", {.members = {{"either/libopen.so", opener({"libcudnn.so.8", "libcudnn.so.9"})}}});
  world.wheels->add("never", "1", {.members = {{"never/libopen.so", opener({"libcudnn.so.7"})}}});
  const auto base = world.run({pip({"dnn==8", "strict", "either", "never"})}).front();
  const auto head = world.run({pip({"dnn==9", "strict", "either", "never"})}).front();
  const Scope scope = native_difference(world.readers, base, head, true).scope;
  EXPECT_THAT(outline_of(check(world.readers, base, scope)), IsEmpty());
  EXPECT_THAT(outline_of(check(world.readers, head, scope)), ElementsAre("warning missing-library strict"));
}

TEST(ImportGraph, OnlyUnconditionalImportsAreEager) {
  EXPECT_THAT(eager_imports("a/b/c.py", R"py("""Use it so:
import documented
"""
import os, a.d as d  # import commented
from .. import (
    e,
)
try:
    from ._needed import *
except ImportError:
    raise
try:
    import optional
except ImportError:
    if strict:
        raise
if TYPE_CHECKING:
    import typed
def later():
    import lazy
)py"),
              ElementsAre("os", "a.d", "a", "a.e", "a.b._needed", "a.b._needed.*"));
  for (const char* broken : {"from ", "from . import (", "try:", "except:", "from ....... import x", "\\", "'''"})
    EXPECT_LE(eager_imports("a.py", broken).size(), 2);
}

TEST(Modules, OneThatMostFilesImportIsNotOptional) {
  FileTree members = {{"paint/__init__.py", ""},
                      {"paint/core/_ext.so", module_with({}, library_named("libsqueeze.so.2"))},
                      {"paint/extra/_ext.so", module_with({})},
                      {"paint/canvas.py", "from .core import _ext\n"},
                      {"paint/brush.py", ""},
                      {"paint/pen.py", ""}};
  EXPECT_THAT(outline_of(loaded(package_from("paint", members))), ElementsAre("warning missing-library paint"));
  members["paint/brush.py"] = members["paint/pen.py"] = "from . import canvas\n";
  EXPECT_THAT(outline_of(loaded(package_from("paint", members))), ElementsAre("error missing-library paint"));
}

TEST(Modules, TheBuildForTheCudaAtHandIsChecked) {
  const auto cudart = library_named("libcudart.so.12");
  const auto build = [&](const std::string& call) {
    return compiled("libq.so", "int used(); int gone(); int f() { return used() + " + call + "; }", cudart);
  };
  const auto consumer = package_from("q", {{"q/libq_cuda124.so", build("1")}, {"q/libq_cuda126.so", build("gone()")}});
  const auto outline = [&](const std::string& version) {
    return outline_of(loaded(consumer, {package_from("nvidia-cuda-runtime-cu12",
                                                     {{"acme/libcudart.so.12", cudart.begin()->second}}, version)}));
  };
  EXPECT_THAT(outline("12.4.127"), IsEmpty());
  EXPECT_THAT(outline("12.6.77"), ElementsAre("error missing-symbol q"));
}

TEST(Modules, AVendorsPlugInIsSilentAndItsMainLibraryIsNot) {
  const auto lacking = compiled("libx.so", "int used(); int f() { return used(); }", library_named("libverbs.so.1"));
  const auto sound = compiled("liby.so", "int y;");
  const Report report = loaded(package_from("vendor", {{"v/libfile.so", sound}, {"v/libfile_rdma.so", lacking}}));
  EXPECT_THAT(outline_of(report), IsEmpty());
  EXPECT_THAT(report.checked, ElementsAre(HasSubstr("optional plug-ins: `v/libfile_rdma.so`")));
  EXPECT_THAT(outline_of(loaded(package_from("vendor", {{"v/libfile.so", lacking}, {"v/libfile_rdma.so", sound}}))),
              ElementsAre("warning missing-library vendor"));
}

}  // namespace
}  // namespace abibot
