#include "bot/jobs/commits.hpp"

#include <string>

#include "analyzers/base/text/text.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

class LocalCommits : public testing::Test {
 protected:
  LocalCommits() {
    first = repository.commit({{"a", "1"}});
    repository.git("branch -M main");
    tip = repository.commit({{"a", "2"}});
    repository.git("checkout -q -b topic " + first);
    topic = repository.commit({{"b", "1"}});
  }

  Commits commits(const std::string& base, const std::string& head) const {
    return local_commits(GitRepository(repository.path()), base, head);
  }

  TestRepository repository;
  std::string first;
  std::string tip;
  std::string topic;
};

TEST_F(LocalCommits, ABranchIsComparedFromTheMergeBase) {
  const Commits found = commits("", "");
  EXPECT_EQ(found.base, tip);
  EXPECT_EQ(found.merge_base, first);
  EXPECT_EQ(found.head, topic);
}

TEST_F(LocalCommits, TheDefaultBranchIsComparedWithItsParent) {
  EXPECT_EQ(commits("", "main").base, first);
  EXPECT_EQ(error_of([&] { commits("", first); }),
            "the head is the first commit, so there is nothing to compare it with");
}

TEST_F(LocalCommits, SaysWhatIsMissing) {
  const TemporaryFolder clone;
  repository.git("clone -q --depth 1 " + shell_join({"file://" + repository.path().string(), clone.path().string()}));
  EXPECT_THAT(error_of([&] { local_commits(GitRepository(clone.path()), "HEAD^", ""); }),
              testing::HasSubstr("set `fetch-depth: 2` on actions/checkout"));

  repository.git("checkout -q --orphan alone");
  repository.commit({{"c", "1"}});
  EXPECT_EQ(error_of([&] { commits("main", ""); }), "the base and the head share no history");
  repository.git("branch -m main trunk");
  EXPECT_EQ(error_of([&] { commits("", ""); }),
            "the repository has no `origin/HEAD`, `main` or `master`: name the base with --base");
}

}  // namespace
}  // namespace abibot
