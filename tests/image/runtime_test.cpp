#include <fmt/format.h>

#include "bot/environment/realise.hpp"
#include "bot/rules/check.hpp"
#include "bot/verify/image_commands.hpp"
#include "tests/image/made_image.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kAcmeSite = "usr/lib/python3.12/site-packages";

class RuntimeTest : public testing::Test {
 protected:
  RuntimeTest() {
    config.libraries["acme"] = {.name = "acme",
                                .wheels = {"acme", "acme-cu12", "acme-cu13"},
                                .module = "acme",
                                .sonames = {"libacme*.so*"},
                                .dlopen = {"libacme_c.so"}};
  }

  void read(const Members& members, const std::map<std::string, std::string>& env = {}) {
    runtime = {.state = Runtime::State::read,
               .reference = "r.example/a:1",
               .evidence = "Read it.",
               .image = std::make_shared<Image>(image_of({members}, env))};
  }

  Report check() const {
    const TemporaryFolder cache;
    const Sources sources({.cache_dir = cache.path(), .offline = true}, config);
    const Readers readers(sources);
    return abibot::check(readers, realise(readers, target, runtime).front(), {.image = true});
  }

  std::vector<std::string> commands() const {
    std::vector<std::string> lines;
    for (const auto& item : runtime_commands(config, target, runtime, {{"acme", "2.0"}}))
      lines.push_back(item.command + " # " + item.expect);
    return lines;
  }

  const Members python = {{"usr/bin/python3", "#!"}, {"usr/lib/python3.12/x", "-> y"}};
  const Members off_path = {{"opt/acme/libacme_c.so", built_library("libacme_c.so")}};
  Config config;
  Target target{.name = "web/cuda13.0",
                .group = "web",
                .variant = "cuda13.0",
                .cuda = "13.0",
                .image = Pin{PinKind::image, "r.example/a", "1", {"context.yaml", 4}},
                .pins = {{.kind = PinKind::crate, .name = "acme-sys", .library = "acme"}}};
  Runtime runtime{
      .state = Runtime::State::unread, .reference = "r.example/a:1", .gap = Unchecked{"r.example/a:1", "no answer"}};
};

TEST_F(RuntimeTest, AnUnreadImageIsUncheckedAndGetsPipShow) {
  EXPECT_THAT(check().unchecked, ElementsAre(Unchecked{"r.example/a:1", "no answer", {"web/cuda13.0"}}));
  EXPECT_THAT(
      commands(),
      ElementsAre("docker run --rm --entrypoint sh r.example/a:1 -c 'python3 -m pip show acme-cu13 2>/dev/null || "
                  "find / -xdev -iname acme_cu13-\\*.dist-info | grep . || echo none' # "
                  "if sound, Version: 2.0, or none if only your own build installs it; if broken, another version"));
  target.platform = "aarch64";
  target.image->name = "--privileged";
  EXPECT_THAT(commands(), ElementsAre(HasSubstr("--platform linux/arm64 --entrypoint sh -- --privileged:1 -c")));
}

TEST_F(RuntimeTest, ALibraryOffThePathIsAnErrorThatNamesItsFolder) {
  read(off_path);
  const auto findings = check().findings;
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].rule, Rule::missing_library);
  EXPECT_EQ(findings[0].severity, Severity::error);
  EXPECT_EQ(findings[0].location, (Location{"context.yaml", 4}));
  EXPECT_THAT(findings[0].message, AllOf(HasSubstr("/opt/acme"), HasSubstr("not on the loader's path")));
  EXPECT_THAT(findings[0].fix, HasSubstr("LD_LIBRARY_PATH"));
  EXPECT_THAT(findings[0].evidence, Contains("Read it."));
  target.pins.clear();
  EXPECT_EQ(check().findings.at(0).severity, Severity::warning);
}

TEST_F(RuntimeTest, TheProjectCanPutItOnThePath) {
  read(off_path, {{"LD_LIBRARY_PATH", "/own"}, {"ACME_HOME", "/opt"}});
  target.library_path = {"$ACME_HOME/acme", "$LD_LIBRARY_PATH", "$UNSET/lib"};
  EXPECT_THAT(check().findings, IsEmpty());
  EXPECT_THAT(check().checked, Contains("In `r.example/a:1`, `libacme_c.so` opens `/opt/acme/libacme_c.so`."));
  EXPECT_THAT(commands(), ElementsAre(HasSubstr("-e LD_LIBRARY_PATH=/opt/acme:/own ")));
  target.library_path.clear();
  target.ldconfig = {{"/opt/acme"}};
  EXPECT_THAT(check().findings, IsEmpty());
  EXPECT_THAT(commands(), ElementsAre(HasSubstr("-e LD_LIBRARY_PATH=/own:/opt/acme ")));
}

TEST_F(RuntimeTest, AStaleLoaderCacheAsksForLdconfig) {
  read(off_path +
       Members{{"etc/ld.so.conf", "/opt/acme"}, {"etc/ld.so.cache", "glibc-ld.so.cache1.1" + std::string(28, '\0')}});
  EXPECT_EQ(check().findings.at(0).fix,
            "Add `RUN ldconfig` to the Dockerfile: ld.so.conf names `/opt/acme`, but ld.so.cache is older.");
  target.ldconfig.emplace();
  EXPECT_THAT(check().findings, IsEmpty());
}

TEST_F(RuntimeTest, AnAbsentLibraryMattersOnlyToABindingWithoutItsOwnSdk) {
  read({});
  EXPECT_EQ(check().findings.at(0).library, "libacme_c.so");
  EXPECT_THAT(commands(), IsEmpty());
  target.pins.push_back({.kind = PinKind::sdk, .name = "acme", .library = "acme"});
  EXPECT_THAT(check().findings, IsEmpty());
}

TEST_F(RuntimeTest, TwoCopiesAreOneWarningThatNamesTheWinner) {
  read(off_path + Members{{"usr/lib/libacme_c.so", built_library("libacme_c.so", "int two;")}},
       {{"LD_LIBRARY_PATH", "/opt/acme"}});
  const auto findings = check().findings;
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].rule, Rule::duplicate_library);
  EXPECT_THAT(findings[0].message, AllOf(HasSubstr("/opt/acme/libacme_c.so"), HasSubstr("/usr/lib/libacme_c.so")));
}

TEST_F(RuntimeTest, AHiddenWheelIsAWarning) {
  target.pins.clear();
  read(python + installed(kAcmeSite, "acme", "1") + installed("usr/local/lib/python3.12/site-packages", "acme", "2"));
  EXPECT_EQ(check().findings.at(0).message,
            "The image has `acme 2` in `/usr/local/lib/python3.12/site-packages` and `1` in "
            "`/usr/lib/python3.12/site-packages`. An import silently takes the first.");
}

TEST_F(RuntimeTest, AReadImageIsProbedForWhatItHolds) {
  const std::string run = "docker run --rm --entrypoint python3 r.example/a:1 ";
  const Members wheels = installed(kAcmeSite, "acme-cu13", "1.5") + installed(kAcmeSite, "acme", "1.5");
  read(python + off_path + wheels + installed(kAcmeSite, "pip", "25"));
  EXPECT_THAT(
      commands(),
      ElementsAre(
          run + "-m pip show acme-cu13 # if sound, Version: 1.5; if broken, another version, or none",
          run + R"(-c 'import acme; print("ok")' # if sound, ok; if broken, an ImportError)",
          run +
              R"(-c 'import ctypes; ctypes.CDLL("libacme_c.so"); print("ok")' # if sound, ok; if broken, an OSError)"));
  read(python + wheels);
  EXPECT_THAT(commands(), ElementsAre(HasSubstr("importlib.metadata"), HasSubstr("import acme")));
}

TEST_F(RuntimeTest, OnlyAnImageWithItsOwnGlibcShowsThatASystemLibraryIsMissing) {
  read({});
  EXPECT_FALSE(runtime.image->system.complete);
  read({{"usr/lib/x86_64-linux-gnu/libc.so.6", built_library("libc.so.6")}});
  EXPECT_TRUE(runtime.image->system.complete);
}

TEST_F(RuntimeTest, TheImageTellsWhereWheelsGoAndWhatSteersInstallers) {
  read({{"etc/os-release", "ID=ubuntu\n"}, {"etc/pip.conf", "[global]\n"}, {"etc/pip/constraint.txt", "acme==1\n"}});
  EXPECT_EQ(runtime.image->site_folder("3.10"), "/usr/local/lib/python3.10/dist-packages");
  EXPECT_THAT(base_image_of(*runtime.image).files, Contains(testing::Pair("/etc/pip/constraint.txt", "acme==1\n")));
  read({{"opt/venv/bin/python3", "-> python3.11"},
        {"opt/venv/bin/python3.11", "#!"},
        {"opt/venv/pyvenv.cfg", "home = /usr/bin"}},
       {{"PATH", "/opt/venv/bin"}});
  EXPECT_EQ(runtime.image->site_folder("3.11"), "/opt/venv/lib/python3.11/site-packages");
  EXPECT_EQ(base_image_of(*runtime.image).prefix, "/opt/venv");
}

TEST_F(RuntimeTest, TemplatesAreFilledAndQuoted) {
  config.libraries.clear();
  config.verify = {"make smoke F={group} CUDA={cuda} ${HOME} {other}", "run {image} {python}"};
  target.group = "web; rm";
  EXPECT_EQ(commands().back(),
            "make smoke F='web; rm' CUDA=13.0 ${HOME} {other} # if sound, exit status 0; if broken, another status");
  target.python = "3.12";
  EXPECT_EQ(commands().back(), "run r.example/a:1 3.12 # if sound, exit status 0; if broken, another status");
}

}  // namespace
}  // namespace abibot
