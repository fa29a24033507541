#include "bot/environment/resolver.hpp"

#include <cstddef>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/environment/world.hpp"

namespace abibot {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

struct Resolving : testing::Test, World {
  Resolving() {
    for (const char* version : {"1", "2", "3"}) wheels->add("core", version);
    wheels->add("top", "1", {"core"});
    wheels->add("top", "2", {"core<3"});
  }
};

Install upgrading(Install install) {
  install.upgrade = true;
  return install;
}

TEST_F(Resolving, WhatIsInstalledStaysIfItIsAllowed) {
  EXPECT_THAT(installs({pip({"core==1"}), pip({"core", "top"})}), ElementsAre("core 1", "top 2"));
  EXPECT_THAT(installs({pip({"core"}), pip({"top"})}), ElementsAre("core 2", "top 2"));
}

TEST_F(Resolving, AnUpgradeReachesDependenciesWithUvAlone) {
  const Install old = pip({"core==1", "top==1"});
  EXPECT_THAT(installs({old, upgrading(pip({"top"}))}), ElementsAre("core 1", "top 2"));
  EXPECT_THAT(installs({old, upgrading(uv({"top"}))}), ElementsAre("core 2", "top 2"));
  Install eager = upgrading(pip({"top"}));
  eager.eager = true;
  EXPECT_THAT(installs({old, eager}), ElementsAre("core 2", "top 2"));
  Install again = pip({"top"});
  again.reinstall = true;
  EXPECT_THAT(installs({old, again}), ElementsAre("core 2", "top 2"));
}

TEST_F(Resolving, PipKeepsTheLaterNameAtItsNewestAndUvTheEarlier) {
  EXPECT_THAT(installs({pip({"core", "top"})}), ElementsAre("core 2", "top 2"));
  EXPECT_THAT(installs({uv({"core", "top"})}), ElementsAre("core 3", "top 1"));
}

TEST_F(Resolving, UvStopsAtTheFirstIndexThatHasTheProject) {
  wheels->add("core", "1.5", {.index = "extra"});
  EXPECT_THAT(installs({pip({"core"}, {.extra_index_urls = {"extra"}})}), ElementsAre("core 3"));
  EXPECT_THAT(installs({uv({"core"}, {.extra_index_urls = {"extra"}})}), ElementsAre("core 1.5"));
  const IndexOptions first_match{.extra_index_urls = {"extra"}, .strategy = IndexStrategy::first_match};
  EXPECT_THAT(installs({uv({"core"}, first_match)}), ElementsAre("core 1.5"));
  EXPECT_THAT(installs({uv({"core>=2"}, first_match)}), ElementsAre("core 3"));
}

TEST_F(Resolving, ABackendHasItsOwnIndexForTheCataloguesWheels) {
  sources.config.libraries["core"] = {.backend_index = "whl/{backend}", .backend_wheels = {"core"}};
  wheels->add("core", "2+cu130", {.index = "whl/cu130"});
  EXPECT_THAT(installs({uv({"top"}, {.torch_backend = "cu130"})}), ElementsAre("core 2+cu130", "top 2"));
}

TEST_F(Resolving, OptionsHideLaterUploadsAndSourceArchives) {
  wheels->add("core", "4", {.uploaded = "2026-03-01T10:00:00Z"});
  wheels->add("core", "5", {.ending = ".tar.gz", .uploaded = "2026-03-02T10:00:00Z"});
  EXPECT_THAT(installs({pip({"core"})}), ElementsAre("core 5"));
  EXPECT_THAT(installs({pip({"core"}, {.only_binary = {":all:"}})}), ElementsAre("core 4"));
  EXPECT_THAT(installs({pip({"core"}, {.prefer_binary = true})}), ElementsAre("core 4"));
  EXPECT_THAT(installs({uv({"core"}, {.exclude_newer = "2026-03-01"})}), ElementsAre("core 4"));
  EXPECT_THAT(installs({uv({"core"}, {.exclude_newer = "2026-03-01T09:00:00Z"})}), ElementsAre("core 3"));
}

TEST_F(Resolving, ABoundThatNamesAPreReleaseOpensThemToPipAlone) {
  wheels->add("core", "4rc1");
  EXPECT_THAT(installs({pip({"core>=2rc1"})}), ElementsAre("core 4rc1"));
  EXPECT_THAT(installs({uv({"core>=2rc1"})}), ElementsAre("core 3"));
}

TEST_F(Resolving, AConstraintOnlyLimitsAndAnOverrideReplaces) {
  EXPECT_THAT(installs({pip({"top", "-c core<2", "-c other==1"})}), ElementsAre("core 1", "top 2"));
  EXPECT_THAT(installs({uv({"top==2", "-o core==3"})}), ElementsAre("core 3", "top 2"));
}

TEST_F(Resolving, ConstraintsThatExcludeEachOtherRuleOutTheReleasesThatNeedTheName) {
  wheels->add("top", "0.9");
  EXPECT_THAT(installs({pip({"top", "-c core<2", "-c core==2"})}), ElementsAre("top 0.9"));
  EXPECT_THAT(installs({uv({"top", "-c core<2", "-c core==2"})}), ElementsAre("top 0.9"));
}

TEST_F(Resolving, AMetaPackageHoldsItsBinaryOnlyAsItsMetadataSays) {
  sources.config.libraries["meta"] = {.name = "meta", .wheels = {"meta", "meta-cu12"}};
  wheels->add("meta", "1", {"meta-cu12>=1"});
  for (const char* version : {"1", "2"}) wheels->add("meta-cu12", version);
  EXPECT_THAT(installs({pip({"meta==1"})}), ElementsAre("meta 1", "meta-cu12 2"));
}

TEST_F(Resolving, ASyncInstallsTheLockAndRemovesTheRest) {
  wheels->add("other", "1");
  Install sync = uv({"top", "-l top==1", "-l core==1"});
  sync.locked = sync.exact = true;
  const Environment environment = run({pip({"other", "core"}), sync}).front();
  EXPECT_THAT(labels_of(environment), ElementsAre("core 1", "top 1"));
  EXPECT_EQ(environment.find("core")->required_by, "top");
}

TEST_F(Resolving, VirtualEnvironmentsAreApart) {
  Install inside = pip({"top"});
  inside.prefix = "/opt/tool";
  const auto apart = run({pip({"core==1"}), CreateEnvironment{"/opt/tool", "3.11"}, inside});
  EXPECT_THAT(labels_of(apart.at(0)), ElementsAre("core 1"));
  EXPECT_THAT(labels_of(apart.at(1)), ElementsAre("core 2", "top 2"));
  EXPECT_EQ(apart.at(1).site_folder, "/opt/tool/lib/python3.11/site-packages");
  EXPECT_THAT(labels_of(run({pip({"core==1"}), CreateEnvironment{"/opt/tool", "", true}, inside}).at(1)),
              ElementsAre("core 1", "top 2"));
  EXPECT_THAT(installs({pip({"top"}), Uninstall{"", {"core"}}}), ElementsAre("top 2"));
}

TEST_F(Resolving, AChainAsLongAsTheLimitNeedsNoDeepStack) {
  for (std::size_t i = 0; i <= kDistributionLimit; ++i) {
    wheels->add(fmt::format("p{}", i), "1",
                i == 0 ? std::vector<std::string>() : std::vector{fmt::format("p{}", i - 1)});
  }
  EXPECT_EQ(installs({pip({fmt::format("p{}", kDistributionLimit - 1)})}).size(), kDistributionLimit);
  EXPECT_THAT(outline_of(checked({pip({fmt::format("p{}", kDistributionLimit)})})), ElementsAre("limit Dockerfile"));
}

TEST_F(Resolving, ASearchThatStopsAtItsLimitIsUnchecked) {
  const auto add_dead_ends = [&](const std::string& name, std::size_t count) {
    wheels->add(name, "0");
    for (std::size_t i = 1; i <= count; ++i) wheels->add(name, std::to_string(i), {"core==9"});
  };
  add_dead_ends("within", kBacktrackLimit);
  add_dead_ends("past", kBacktrackLimit + 1);
  EXPECT_THAT(installs({pip({"core==1", "within"})}), ElementsAre("core 1", "within 0"));
  const Report report = checked({pip({"core==1", "past"})});
  EXPECT_THAT(outline_of(report), Contains("limit Dockerfile"));
  EXPECT_THAT(report.findings, IsEmpty());
}
}  // namespace
}  // namespace abibot
