#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "tests/environment/world.hpp"

namespace abibot {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct Rules : testing::Test, World {
  Rules() { add_acme(); }

  std::vector<std::string> outline(const std::vector<Action>& steps) const { return outline_of(checked(steps)); }

  void hide_image() {
    target.image = Pin{PinKind::image, "base", "1"};
    runtime = {Runtime::State::unread, "base:1",
               Unchecked{.kind = Unchecked::Kind::refused, .subject = {Subject::Kind::image, "base"}}};
  }
};

TEST_F(Rules, AnExtensionLoadsOnlyOnItsOwnProvider) {
  EXPECT_THAT(outline({pip({"acme==1.1", "kernels==0.3"})}), IsEmpty());
  EXPECT_THAT(outline({pip({"acme==2.0", "kernels==0.3"})}), ElementsAre("error missing-symbol kernels"));
  EXPECT_THAT(outline({pip({"kernels==0.3"})}), ElementsAre("error missing-library kernels"));
}

TEST_F(Rules, TheConfigurationTurnsARuleOffOrDown) {
  sources.config.rules[Rule::missing_symbol] = Severity::note;
  EXPECT_THAT(outline({pip({"acme==2.0", "kernels==0.3"})}), ElementsAre("note missing-symbol kernels"));
  sources.config.rules[Rule::missing_symbol].reset();
  EXPECT_THAT(outline({pip({"acme==2.0", "kernels==0.3"})}), IsEmpty());
}

TEST_F(Rules, WhatAnUnreadStepMaySupplyIsUnchecked) {
  const Install alone = pip({"kernels==0.3"});
  for (const Action& step :
       std::vector<Action>{AddSystemPackages{{"curl"}}, CopyFiles{"builder:1", "/out", "/usr"}, Opaque{"./setup"}}) {
    EXPECT_THAT(checked({step, alone}).findings, IsEmpty());
    EXPECT_THAT(outline({step, alone}), Contains("opaque kernels libacme.so"));
  }
  hide_image();
  EXPECT_THAT(outline({alone}), ElementsAre("refused base", "refused kernels libacme.so"));
}

TEST_F(Rules, AnInstallThatCannotSucceedIsAnError) {
  wheels->add("server", "1", {"acme>=2"});
  wheels->add("lonely", "1", {"absent"});
  EXPECT_THAT(outline({pip({"acme==9"})}), Contains("error unresolvable acme"));
  EXPECT_THAT(outline({pip({"acme==1.0", "acme==2.0"})}), Contains("error unresolvable acme"));
  EXPECT_THAT(outline({pip({"acme==1.0", "server"})}), Contains("error unresolvable acme"));
  EXPECT_THAT(outline({uv({"acme", "-o acme>=2", "-c acme<2"})}), Contains("error unresolvable acme"));
  EXPECT_THAT(outline({pip({"acme"}), pip({"acme>=2", "-c acme<2"})}), Contains("error unresolvable acme"));
  EXPECT_THAT(outline({pip({"lonely"})}), Contains("error unresolvable absent"));
  EXPECT_THAT(outline({RefusedLine{"acme", "it is malformed"}}), ElementsAre("error unresolvable acme"));
  EXPECT_THAT(outline({pip({"acme==1.0"}), pip({"server"})}), ElementsAre("warning pin-replaced acme"));
}

TEST_F(Rules, AFailureThatIsOnlyLikelyIsUnchecked) {
  wheels->add("older", "1", {.ending = "-cp310-cp310-linux_x86_64.whl"});
  EXPECT_THAT(outline({pip({"older"})}), Contains("error unresolvable older"));
  EXPECT_THAT(checked({Opaque{"./setup"}, pip({"acme==9"})}).findings, IsEmpty());
  target.python.clear();
  EXPECT_THAT(outline({pip({"older"})}), ElementsAre("opaque older"));
  hide_image();
  EXPECT_THAT(outline({pip({"acme==9"})}), ElementsAre("opaque acme", "refused base"));
}

TEST_F(Rules, WithOneIndexDownAReleaseFromAnotherProvesNothing) {
  wheels->fail("extra", Error::Kind::unavailable);
  const IndexOptions both{.extra_index_urls = {"extra"}};
  EXPECT_THAT(outline({pip({"acme==1.0"}, both)}), ElementsAre("unavailable acme"));
  EXPECT_THAT(outline({pip({"acme==9"}, both)}), ElementsAre("unavailable acme"));
  EXPECT_THAT(outline({pip({"kernels==0.3"}), pip({"acme==2.0"}, both)}),
              ElementsAre("warning missing-symbol kernels", "unavailable acme"));
}

TEST_F(Rules, ABuildIsAtRiskOnlyIfALaterStepReplacesItsProvider) {
  const BuildFromSource build{.name = "own", .source = "ext", .uses_installed = true};
  const Report report = checked({pip({"acme==1.0"}), build, pip({"acme==2.0"})});
  EXPECT_THAT(outline_of(report), ElementsAre("warning built-before-replacement own"));
  EXPECT_THAT(report.findings.at(0).message, HasSubstr("`Dockerfile:2`, while acme 1.0 is installed"));
  EXPECT_THAT(outline({pip({"acme==1.0"}), pip({"acme==2.0"}), build}), IsEmpty());
  EXPECT_THAT(outline({pip({"acme==1.0"}), build, pip({"acme==2.0"}), build}), IsEmpty());
}

TEST_F(Rules, ALibraryThatAWheelHoldsIsNotTakenAsPresent) {
  const auto blas = [](const std::string& names) {
    return compiled("libcublas.so.13", "extern \"C\" {" + names + "}");
  };
  const auto user = compiled("libuser.so", "extern \"C\" void late(); void use() { late(); }",
                             {{"libcublas.so.13", blas("void late() {}")}});
  wheels->add("blas", "1", {.members = {{"blas/libcublas.so.13", blas("void early() {}")}}});
  wheels->add("user", "1", {{"blas"}, {{"user/libuser.so", user}}});
  target.cuda = "13.0";
  EXPECT_THAT(outline({pip({"user"})}), ElementsAre("error missing-symbol user"));
}

TEST_F(Rules, AdviceNamesNoFolderThatIsNotKnown) {
  const auto runtime_library = compiled("libcudart.so.13", "void start() {}");
  wheels->add("runtime", "1", {.members = {{"vendor/lib/libcudart.so.13", runtime_library}}});
  wheels->add("jit", "1",
              {{"runtime"},
               {{"jit/libjit.so", compiled("libjit.so", "void start(); void f() { start(); }",
                                           {{"libcudart.so.13", runtime_library}})}}});
  target.cuda = "12.9";
  const Finding finding = checked({pip({"jit", "runtime"})}).findings.at(0);
  EXPECT_THAT(finding.message + finding.fix, Not(HasSubstr("/site-packages")));
  EXPECT_THAT(finding.fix, HasSubstr("`vendor/lib`"));
}
}  // namespace
}  // namespace abibot
