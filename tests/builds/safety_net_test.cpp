#include "bot/builds/safety/safety_net.hpp"

#include "bot/builds/safety/mentions.hpp"
#include "bot/builds/scope/scope.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> mentioned(std::string_view text) {
  std::vector<std::string> found;
  for (const Mention& mention : find_mentions(text, {"acme", "acme sys", "toolkit"})) {
    found.push_back(mention.name + " " + mention.value);
  }
  return found;
}

TEST(Mentions, AreFoundInEachWayOfWritingAPin) {
  const std::pair<const char*, const char*> cases[] = {
      {"pip install -U acme==1.2 other==3", "acme 1.2"},
      {"  'acme[gpu] >= 1.2, <2',", "acme >= 1.2, <2"},
      {"  - toolkit-version=13.0", "toolkit-version 13.0"},
      {"ACME_REF=main", "ACME_REF main"},
      {"ARG ACME_BRANCH=\"8514f05\" # as of May", "ACME_BRANCH 8514f05"},
      {"ACME_VERSION=${ACME_VERSION:-1.4}", "ACME_VERSION 1.4"},
      {"ACME_TAG ?= v2", "ACME_TAG v2"},
      {"    acme: 2.13.0", "acme 2.13.0"},
      {"  \"acme_version\": \"2.1\",", "acme_version 2.1"},
      {"acme-sys = { version = \"0.4\" }", "acme-sys { version = \"0.4\" }"},
      {"set(ACME_REVISION \"v4.0\")", "ACME_REVISION v4.0"},
      {"apt-get install libacme2=2.27-1", "libacme2 2.27-1"},
      {"FROM vendor/toolkit:13.0-devel AS a", "vendor/toolkit 13.0-devel"},
      {"wget https://x.example/acme-1.2.tgz", "x.example x.example/acme-1.2.tgz"},
      {"git clone -b v3 https://x.example/acme.git", "x.example/acme.git v3"},
      {"git clone https://x.example/acme\ngit checkout 9af0e0d", "x.example/acme 9af0e0d"},
      {"[[package]]\nname = \"acme\"\nversion = \"1.0\"\nwheels = [\"https://x.example/acme-1.0.whl\"]", "acme 1.0"},
  };
  for (const auto& [line, expected] : cases) EXPECT_THAT(mentioned(line), ElementsAre(expected)) << line;
}

TEST(Mentions, AreNotFoundInCommentsProseSettingsOrDevelopmentGroups) {
  for (const char* line : {"# acme==1.2",
                           "make  # needs acme==1.2",
                           "echo \"installing acme==1.2\"",
                           "description: for acme>=1.2",
                           "ACME_TOOLKIT_ARCH_LIST=\"8.0 9.0\"",
                           "USE_ACME=1",
                           "acme_timeout: 2.5",
                           "ACME_REF=$OTHER",
                           "placme==1.2",
                           "dev = [\n  \"acme==1.2\",\n]",
                           "[tool.poetry.group.test.dependencies]\nacme = \"1.2\"",
                           "pip install acme",
                           "git clone https://x.example/other\ngit checkout v1.2",
                           "acme_versions: '[]'",
                           "acme_version: '[\"${{ inputs.v }}\"]'",
                           "ACME_TAG=+local",
                           "run --acme>=2",
                           "curl http://127.0.0.1:${ACME_PORT}/health",
                           "git fetch https://user@x.example/acme",
                           "image: registry.example/toolkit/cluster/operator:1.2"}) {
    EXPECT_THAT(mentioned(line), IsEmpty()) << line;
  }
  EXPECT_THAT(mentioned("dev = [\"a\"]\ngpu = [\"acme==1.2\"]"), ElementsAre("acme 1.2"));
}

TEST(SafetyNet, LooksOnlyAtTheBuildFilesOfWhatShips) {
  for (const char* path : {"setup.py", "a/install.sh", "Makefile", "docker/gpu.Dockerfile", "requirements/gpu.txt",
                           ".github/workflows/release-dev.yml", "poetry.lock", "environment.yml", "cmake/deps.cmake"}) {
    EXPECT_TRUE(may_hold_native_line(path)) << path;
  }
  for (const char* path :
       {"README.md", "src/main.py", "docs/requirements.txt", "integration-tests/run.sh", "dockerfile.py",
        "requirements-dev.txt", ".devcontainer/Dockerfile", "third_party/a/setup.py", "model.json"}) {
    EXPECT_FALSE(may_hold_native_line(path)) << path;
  }
}

class SafetyNetTest : public testing::Test {
 protected:
  SafetyNetTest() { config_.libraries["acme"].name = "acme"; }

  std::vector<std::string> items(const FileTree& before, const FileTree& after) {
    const std::string from = repository_.commit(before);
    for (const auto& [path, text] : before) repository_.git("rm -q " + path);
    const std::string to = repository_.commit(after);
    std::vector<std::string> found;
    for (const Unchecked& item :
         unaccounted_changes(GitRepository(repository_.path()), from, to, base_, head_, config_)) {
      found.push_back(item.what + ": " + item.reason);
    }
    return found;
  }

  static RepositoryPins pinning(const std::string& text, const Location& location) {
    return {.targets = {{.name = "server", .pins = {{.name = "acme", .text = text, .location = location}}}}};
  }

  TestRepository repository_;
  Config config_;
  RepositoryPins base_;
  RepositoryPins head_;
};

TEST_F(SafetyNetTest, NamesTheFileAndLineOfAMoveThatNoTargetHas) {
  EXPECT_THAT(items({{"a.sh", "pip install acme==1.0\n"}}, {{"a.sh", "set -e\npip install acme==2.0\n"}}),
              ElementsAre("a.sh:2: the change sets `acme 2.0`, and no target is seen to install that"));
}

TEST_F(SafetyNetTest, NamesARemovedPin) {
  EXPECT_THAT(items({{"a.sh", "pip install acme==1.0\n"}}, {{"a.sh", "pip install acme\n"}}),
              ElementsAre("a.sh:1: the change removes `acme 1.0`, and no target is seen to install that"));
}

TEST_F(SafetyNetTest, IsQuietWhereLinesOrFilesOnlyMove) {
  EXPECT_THAT(items({{"a.sh", "pip install acme==1.0 b==1\n"}, {"old.sh", "ACME_REF=v1\n"}},
                    {{"a.sh", "\npip install b==2 'acme==1.0'\n"}, {"new.sh", "ACME_REF=v1\n"}}),
              IsEmpty());
}

TEST_F(SafetyNetTest, IsQuietWhereARecipeHasTheLineOrMovesToTheSameValue) {
  base_ = pinning("==1.0", {"requirements.txt", 1});
  head_ = pinning("==2.0", {"requirements.txt", 1});
  EXPECT_THAT(
      items({{"requirements.txt", "acme==1.0\n"}, {"a.sh", "ACME_VERSION=1.0\n"}, {"b.sh", "ACME_VERSION=1.0\n"}},
            {{"requirements.txt", "acme==2.0\n"}, {"a.sh", "ACME_VERSION=2.0\n"}, {"b.sh", "ACME_VERSION=3.0\n"}}),
      ElementsAre(testing::StartsWith("b.sh:1: ")));
}

TEST_F(SafetyNetTest, AValueThatATargetAlreadyHadAccountsForNothing) {
  base_ = head_ = pinning("==2.0", {"requirements.txt", 1});
  EXPECT_EQ(items({{"a.sh", "pip install acme==1.0\n"}}, {{"a.sh", "pip install acme==2.0\n"}}).size(), 1);
}

TEST_F(SafetyNetTest, AnotherJobForACudaThatIsBuiltAlreadyIsNoMove) {
  config_.libraries["cuda"].name = "cuda";
  base_ = head_ = {.targets = {{.name = "old", .cuda = "12.9"}, {.name = "new", .cuda = "13.0"}}};
  const auto between = [&](const char* before, const char* after) {
    return items({{"a.sh", before}}, {{"a.sh", after}}).size();
  };
  EXPECT_EQ(between("make\n", "CUDA_VERSION=12.9\n"), 0);
  EXPECT_EQ(between("make\n", "CUDA_VERSION=13.1\n"), 1);
  EXPECT_EQ(between("CUDA_VERSION=12.9\n", "CUDA_VERSION=13.0\n"), 0);
  EXPECT_EQ(between("CUDA_VERSION=12.8\n", "CUDA_VERSION=13.0\n"), 1);
}

TEST_F(SafetyNetTest, IsQuietInIgnoredFiles) {
  config_.targets.push_back({.pattern = "legacy/*", .ignore = true});
  EXPECT_THAT(items({{"legacy/a.sh", "ACME_REF=v1\n"}}, {{"legacy/a.sh", "ACME_REF=v2\n"}}), IsEmpty());
}

TEST(Scope, KnowsTemplates) {
  EXPECT_TRUE(is_template("docker/Dockerfile.jinja"));
  EXPECT_TRUE(is_template("Dockerfile.in"));
  EXPECT_FALSE(is_template("requirements.in"));
}

}  // namespace
}  // namespace abibot
