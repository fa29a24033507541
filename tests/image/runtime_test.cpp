#include <fmt/format.h>

#include "bot/review/image/check.hpp"
#include "bot/review/image/verify.hpp"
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
    return check_runtime(config, target, runtime, runtime.image ? runtime.image->packages : std::vector<Package>());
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
  Runtime runtime{.state = Runtime::State::unread, .reference = "r.example/a:1", .reason = "no answer"};
};

TEST_F(RuntimeTest, AnUnreadImageIsUncheckedAndGetsPipShow) {
  EXPECT_THAT(check().unchecked, ElementsAre(Unchecked{"r.example/a:1", "no answer", {"web/cuda13.0"}}));
  EXPECT_THAT(commands(), ElementsAre("docker run --rm --entrypoint python3 r.example/a:1 -m pip show acme-cu13 # "
                                      "Version: 2.0, unless only your own build installs it"));
  target.platform = "aarch64";
  target.image->name = "--privileged";
  EXPECT_THAT(commands(), ElementsAre(HasSubstr("--platform linux/arm64 --entrypoint python3 -- --privileged:1 -m")));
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
  EXPECT_THAT(commands(),
              ElementsAre(run + "-m pip show acme-cu13 # Version: 1.5", run + R"(-c 'import acme; print("ok")' # ok)",
                          run + R"(-c 'import ctypes; ctypes.CDLL("libacme_c.so"); print("ok")' # ok)"));
  read(python + wheels);
  EXPECT_THAT(commands(), ElementsAre(HasSubstr("importlib.metadata"), HasSubstr("import acme")));
}

TEST_F(RuntimeTest, TemplatesAreFilledAndQuoted) {
  config.libraries.clear();
  config.verify = {"make smoke F={group} CUDA={cuda} ${HOME} {other}", "run {image} {python}"};
  target.group = "web; rm";
  EXPECT_EQ(commands().back(), "make smoke F='web; rm' CUDA=13.0 ${HOME} {other} # exit status 0");
  target.python = "3.12";
  EXPECT_EQ(commands().back(), "run r.example/a:1 3.12 # exit status 0");
}

}  // namespace
}  // namespace abibot
