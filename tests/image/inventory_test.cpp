#include "analyzers/image/inventory.hpp"

#include <fmt/format.h>
#include <gnu/libc-version.h>

#include "analyzers/base/text/text.hpp"
#include "analyzers/image/loader_cache.hpp"
#include "tests/image/made_image.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Pair;

constexpr const char* kLocalSite = "usr/local/lib/python3.12/dist-packages";
constexpr const char* kSystemSite = "usr/lib/python3/dist-packages";
constexpr const char* kVenvSite = "opt/venv/lib/python3.12/site-packages";

Members system_python() {
  return {{"usr/bin/python3.12", "#!"}, {"usr/bin/python3", "-> python3.12"}};
}

Members venv_with(const std::string& settings) {
  return {{"opt/venv/bin/python3", "-> /usr/bin/python3"}, {"opt/venv/pyvenv.cfg", settings}};
}

std::string labels_of(const std::vector<Package>& packages) {
  std::vector<std::string> labels;
  labels.reserve(packages.size());
  for (const auto& package : packages) labels.push_back(package.label());
  return join(labels, ", ");
}

/// An ld.so.cache by the real ldconfig, for `libq.so.1` in /opt/q.
std::string real_loader_cache(const std::string& format) {
  const TemporaryFolder folder;
  write_tree(folder.path(), {{"etc/ld.so.conf", "/opt/q\n"}, {"opt/q/libq.so.1", built_library("libq.so.1")}});
  must_run(fmt::format("/sbin/ldconfig -c {} -r {}", format, folder.path().string()));
  return read_file(folder.path() / "etc/ld.so.cache");
}

TEST(Inventory, DescribesADistribution) {
  const std::string info = std::string(kLocalSite) + "/Acme_Core-1.0+cu130.dist-info/";
  const auto image =
      image_of({system_python() +
                installed(kLocalSite, "Acme_Core", "1.0+cu130",
                          {{"acme/__init__.py", "import x"},
                           {"acme/other.py", ""},
                           {"acme/include/a.h", "int a();"},
                           {"acme/liba.so", built_library("liba.so.1")}}) +
                Members{{info + "WHEEL", "\xEF\xBB\xBFtag:  cp312-abi3-linux_x86_64.manylinux1_x86_64\r\n"}}});
  const Package* package = image.find("acme-core");
  ASSERT_NE(package, nullptr);
  EXPECT_EQ(package->version, "1.0+cu130");
  EXPECT_EQ(package->root, std::string("/") + kLocalSite);
  EXPECT_THAT(package->tags, ElementsAre("cp312-abi3-linux_x86_64", "cp312-abi3-manylinux1_x86_64"));
  EXPECT_THAT(package->binaries(), ElementsAre("acme/liba.so"));
  EXPECT_EQ(package->read_elf({"acme/liba.so"}).at(0).facts->soname, "liba.so.1");
  EXPECT_THAT(package->read_files({"acme/__init__.py"}), ElementsAre(Pair("acme/__init__.py", "import x")));
  EXPECT_EQ(read_file(package->include_folder() / "a.h"), "int a();");
  EXPECT_THAT(image.system.tree.binaries(), IsEmpty());
}

TEST(Inventory, FindsWhatAnImportFinds) {
  const Members all = system_python() + installed(kSystemSite, "a", "1") + installed(kSystemSite, "b", "1") +
                      installed(kLocalSite, "a", "2") + installed(kVenvSite, "a", "3") + installed("extra", "a", "4");
  const std::string path = "/opt/venv/bin:/usr/bin";
  const struct {
    Members more;
    std::map<std::string, std::string> env;
    std::string expected;
  } cases[] = {{{}, {}, "a 2, b 1"},
               {{}, {{"PYTHONPATH", "/extra"}}, "a 4, b 1"},
               {installed("root/.local/lib/python3.12/site-packages", "b", "5"), {}, "a 2, b 5"},
               {{{std::string(kLocalSite) + "/x.pth", "import os\r\n/extra\r\n"},
                 {std::string(kLocalSite) + "/a-2.dist-info", ""}},
                {},
                "a 4, b 1"},
               {venv_with("home = /usr/bin\n"), {}, "a 2, b 1"},
               {venv_with("home = /usr/bin\n"), {{"PATH", path}}, "a 3"},
               {venv_with("\xEF\xBB\xBFHome=/usr/bin\r\ninclude-system-site-packages =  True\r\n"),
                {{"PATH", path}},
                "a 3, b 1"}};
  for (const auto& item : cases) {
    const auto image = image_of({all, item.more}, item.env);
    EXPECT_EQ(labels_of(image.packages), item.expected);
    EXPECT_EQ(image.python, "3.12");
    EXPECT_EQ(image.interpreter, "python3");
  }
  EXPECT_EQ(labels_of(image_of({all}).hidden), "a 1, a 3");
}

TEST(Inventory, TakesTheFullestEnvironmentIfThePathLeadsToNone) {
  const auto image = image_of({system_python() + venv_with("") + installed(kVenvSite, "a", "3")});
  EXPECT_EQ(labels_of(image.packages), "a 3");
  EXPECT_EQ(image.interpreter, "/opt/venv/bin/python3");
}

TEST(Inventory, AnUpgradeInALaterLayerWins) {
  const Members upgrade = Members{{std::string(kLocalSite) + "/.wh.a-1.dist-info", ""}} +
                          installed(kLocalSite, "a", "2", {{"a/liba.so", built_library("liba.so.2")}});
  const auto image = image_of(
      {system_python() + installed(kLocalSite, "a", "1", {{"a/liba.so", built_library("liba.so.1")}}), upgrade});
  EXPECT_EQ(labels_of(image.packages), "a 2");
  EXPECT_THAT(image.hidden, IsEmpty());
  EXPECT_EQ(image.find("a")->read_elf({"a/liba.so"}).at(0).facts->soname, "liba.so.2");
}

TEST(Inventory, FollowsHardLinksIntoUvsCache) {
  const std::string cached = "root/.cache/uv/archive-v0/Xy/a/include/a.h";
  const auto image = image_of({system_python() + Members{{cached, "int a();"}} +
                               installed(kLocalSite, "a", "1", {{"a/include/a.h", "=> " + cached}})});
  EXPECT_EQ(read_file(image.find("a")->include_folder() / "a.h"), "int a();");
}

TEST(Inventory, ReadsEggInfoWithoutARecord) {
  const std::string site = std::string(kSystemSite) + "/";
  const auto image = image_of({system_python() + Members{{site + "PyQ-6.egg-info/PKG-INFO", "Name: PyQ\nVersion: 6\n"},
                                                         {site + "PyQ-6.egg-info/top_level.txt", "q\n"},
                                                         {site + "q/_q.so", built_library("libq.so.1")},
                                                         {site + "old-1.egg-info", "Name: old\nVersion: 1\n"}}});
  EXPECT_EQ(labels_of(image.packages), "old 1, pyq 6");
  EXPECT_THAT(image.find("pyq")->binaries(), ElementsAre("q/_q.so"));
}

TEST(Inventory, ListsWhatItCannotUnderstand) {
  const auto image =
      image_of({system_python() + Members{{std::string(kLocalSite) + "/a-1.dist-info/METADATA", "nothing"},
                                          {"etc/ld.so.cache", "junk"}}});
  ASSERT_EQ(image.problems.size(), 2);
  EXPECT_EQ(image.problems[0].what, std::string("/") + kLocalSite + "/a-1.dist-info");
  EXPECT_EQ(image.problems[1], unchecked_by(Error("the loader's cache is in no format that glibc reads"),
                                            {Subject::Kind::file, "/etc/ld.so.cache"}, "/etc/ld.so.cache"));
}

TEST(Inventory, ReadsTheLoadersPaths) {
  const Members settings = {
      {"etc/ld.so.conf", "\xEF\xBB\xBF# caf\xC3\xA9\r\ninclude ld.so.conf.d/*.conf\r\n  /last/  # why\r\n"},
      {"etc/ld.so.conf.d/b.conf", "/opt/b\ninclude /etc/ld.so.conf\n"},
      {"etc/ld.so.conf.d/a.conf", "/opt/a"},
      {"etc/ld.so.conf.d/c.off", "/opt/c"}};
  const auto bare = image_of({settings}, {{"LD_LIBRARY_PATH", "/one/::relative:/two"}});
  EXPECT_THAT(bare.system.library_path, ElementsAre("/one", "/two"));
  EXPECT_THAT(bare.system.configured_folders, ElementsAre("/opt/a", "/opt/b", "/last"));

  for (const char* format : {"new", "compat"}) {
    const auto cached = image_of({settings, {{"etc/ld.so.cache", real_loader_cache(format)}}});
    EXPECT_THAT(cached.system.cache, ElementsAre(Pair("libq.so.1", "/opt/q/libq.so.1")));
    EXPECT_THAT(cached.system.configured_folders, IsEmpty());
  }
  EXPECT_EQ(error_of([] { list_loader_cache(real_loader_cache("new").substr(0, 60)); }),
            "the loader's cache is cut short");
}

TEST(Inventory, TheInterpretersRpathHoldsForWhatItLoads) {
  const auto& python = built_library("python", "int x;", "-Wl,--disable-new-dtags,-rpath,'$ORIGIN/../lib'");
  const auto image = image_of({{{"opt/conda/bin/python3.12", python}, {"opt/conda/bin/python3", "-> python3.12"}}},
                              {{"PATH", "/opt/conda/bin"}, {"LD_LIBRARY_PATH", "/x"}});
  EXPECT_THAT(image.system.library_path, ElementsAre("/opt/conda/lib", "/x"));
}

TEST(Inventory, ReadsTheVersionsOfTheSystem) {
  const auto real = [](const std::string& name) { return std::string(trim(must_run("g++ -print-file-name=" + name))); };
  Image image = image_of({{{"usr/lib/libc.so.6", read_file(real("libc.so.6"))},
                           {"usr/lib/libstdc++.so.6", read_file(real("libstdc++.so.6"))}}});
  EXPECT_EQ(image.glibc, gnu_get_libc_version());
  EXPECT_EQ(image.libstdcxx,
            trim(must_run("grep -aoE 'GLIBCXX_3[.0-9]+' " + real("libstdc++.so.6") + " | sort -V | tail -1")));
  image.digest = "sha256:1";
  EXPECT_THAT(describe_image("a:1", image), HasSubstr("Read `a:1` at `sha256:1`: glibc 2."));
}

TEST(Inventory, ReadsTheCudaVersion) {
  const Members runtime = {{"opt/libcudart.so.12.4.127", built_library("liba.so.1")}};
  const Members toolkit = {{"usr/local/cuda", "-> /etc/alternatives/cuda"},
                           {"etc/alternatives/cuda", "-> /usr/local/cuda-13.0"}};
  EXPECT_EQ(image_of({{}}).cuda, "");
  EXPECT_EQ(image_of({runtime}).cuda, "12.4");
  EXPECT_EQ(image_of({runtime}, {{"CUDA_VERSION", "12.9.1"}}).cuda, "12.9");
  EXPECT_EQ(image_of({runtime, toolkit}, {{"CUDA_VERSION", "12.9.1"}}).cuda, "13.0");
}

TEST(Inventory, TheTreeKeepsLibrariesAndTheLinksThatLeadToThem) {
  const auto image = image_of({{{"lib", "-> usr/lib"},
                                {"usr/lib/liba.so.1.0", built_library("liba.so.1")},
                                {"usr/lib/liba.so.1", "-> liba.so.1.0"},
                                {"usr/lib/notes", "text"},
                                {"doc", "-> usr/lib/notes"}}});
  EXPECT_THAT(image.system.tree.files, ElementsAre(Key("lib"), Key("usr/lib/liba.so.1"), Key("usr/lib/liba.so.1.0")));
}

}  // namespace
}  // namespace abibot
