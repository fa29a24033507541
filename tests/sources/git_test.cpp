#include "bot/sources/git.hpp"

#include "analyzers/base/text/text.hpp"
#include "bot/sources/sdk/upstream.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using testing::ElementsAre;
using testing::EndsWith;

TEST(Git, ChangedPathsAreThoseOfGitDiff) {
  TestRepository made;
  const auto base = made.commit({{"same/a", "1"}, {"edited/a", "1"}, {"removed/a", "1"}, {"kind", "file"}});
  made.git("rm -rq removed kind");
  const auto head = made.commit({{"edited/a", "2"}, {"added/deep/a", "1"}, {"kind/now-a-folder", "1"}});
  EXPECT_EQ(join(GitRepository(made.path()).changed_paths(base, head), "\n"),
            made.git("diff --no-renames --name-only " + base + " " + head));
}

TEST(Git, FollowsLinksOnlyWithinTheCommit) {
  TestRepository made;
  const TemporaryFolder outside;
  write_file(outside.path() / "secret", "outside");
  std::filesystem::create_symlink("real/file", made.path() / "inside");
  std::filesystem::create_symlink(outside.path() / "secret", made.path() / "absolute");
  std::filesystem::create_symlink("../" + outside.path().filename().string() + "/secret", made.path() / "climbing");
  std::filesystem::create_symlink("loop", made.path() / "loop");
  const auto commit = made.commit({{"real/file", "text"}});
  const GitRepository repository(made.path());
  EXPECT_EQ(repository.read(commit, "inside"), "text");
  for (const char* path : {"absolute", "climbing", "loop", "real", "absent"})
    EXPECT_EQ(repository.read(commit, path), std::nullopt) << path;
}

TEST(Git, RefusesAFileOverTheLimit) {
  TestRepository made;
  const auto commit = made.commit({{"long", "12345"}});
  EXPECT_EQ(error_of([&] { GitRepository(made.path()).read(commit, "long", 4); }),
            "long is longer than the limit of 4 bytes");
}

TEST(Git, RefusesTreesThatNameEachOtherBillionsOfTimes) {
  TestRepository made;
  made.commit({{"file", ""}});
  auto tree = made.git("rev-parse HEAD^{tree}");
  for (int level = 0; level < 10; ++level) {
    write_file(made.path() / "entries",
               replace_all("T0\nT1\nT2\nT3\nT4\nT5\nT6\nT7\nT8\nT9\n", "T", "040000 tree " + tree + "\t"));
    tree = made.git("mktree < " + shell_quote((made.path() / "entries").string()));
  }
  const auto commit = made.git("commit-tree -m bomb " + tree);
  const auto none = [](std::string_view /*path*/) { return false; };
  EXPECT_EQ(error_of([&] { GitRepository(made.path()).list(commit, "", none); }),
            "a commit has more than 2000000 files");
}

class UpstreamTest : public testing::Test {
 protected:
  UpstreamTest() {
    for (const char* tag : {"0.9.0", "v0.10.0", "v1.0.0-rc1", "v1.0.0", "nightly"}) {
      made.commit({{"version", tag}});
      made.git(std::string("tag ") + tag);
    }
    made.git("branch v1.0.x");
  }

  TestRepository made;
  TemporaryFolder cache;
  Library library{.name = "acme", .git = made.path()};
  Sources sources{{.cache_dir = cache.path(), .offline = true}, {}};
  Upstream upstream{sources};
};

TEST_F(UpstreamTest, ListsReleasesByVersion) {
  std::vector<std::string> tags;
  for (const auto& release : upstream.releases(library)) tags.push_back(release.tag);
  EXPECT_THAT(tags, ElementsAre("v1.0.0", "v1.0.0-rc1", "v0.10.0", "0.9.0"));
}

TEST_F(UpstreamTest, FindsTagsInEitherSpellingBranchesAndCommits) {
  EXPECT_EQ(upstream.at(library, "0.10.0").ref, "v0.10.0");
  EXPECT_EQ(upstream.at(library, "v0.9.0").ref, "0.9.0");
  EXPECT_TRUE(upstream.at(library, "v1.0.x").is_branch);
  const auto commit = made.git("rev-parse 0.9.0");
  EXPECT_EQ(upstream.at(library, commit.substr(0, 12)).commit, commit);
}

TEST_F(UpstreamTest, NamesAnUnknownRef) {
  EXPECT_THAT(error_of([&] { upstream.at(library, "v0.10.1"); }),
              EndsWith("has no tag, branch or commit `v0.10.1`; the nearest tag is `v0.10.0`"));
  EXPECT_EQ(error_of([&] { upstream.at(library, "v1.0.0~1"); }),
            "`v1.0.0~1` is not the name of a tag, branch or commit");
}

TEST_F(UpstreamTest, APullRequestCannotNameALocalRepository) {
  for (const auto& url : {made.path().string(), "file://" + made.path().string()}) {
    EXPECT_THAT(error_of([&] { upstream.at_url(url, "v1.0.0"); }), EndsWith("is not an http or https URL"));
  }
}

}  // namespace
}  // namespace abibot
