#include "bot/jobs/commits.hpp"

#include <string>

#include "analyzers/base/text/text.hpp"
#include "bot/jobs/merge_review.hpp"
#include "bot/sources/edits.hpp"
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

TEST_F(LocalCommits, ABranchIsComparedAsItWouldMerge) {
  const Commits found = commits("", "");
  EXPECT_EQ(found.base, tip);
  EXPECT_EQ(found.merge_base, first);
  EXPECT_EQ(found.head, topic);
  const ComparedCommits compared = compared_commits(found);
  EXPECT_EQ(compared.before, tip);
  EXPECT_EQ(found.repository.read(compared.after, "a"), "2");
  EXPECT_EQ(found.repository.read(compared.after, "b"), "1");
  const Report report = seen_from_head({}, found, compared);
  EXPECT_EQ(report.base + report.head, tip + topic);
  EXPECT_THAT(report.remarks, testing::IsEmpty());
}

TEST_F(LocalCommits, AConflictFallsBackToTheMergeBaseAndSaysSo) {
  const std::string head = repository.commit({{"a", "3"}});
  const Commits found = commits("", "");
  const ComparedCommits compared = compared_commits(found);
  EXPECT_EQ(compared.before + compared.after, first + head);
  EXPECT_THAT(seen_from_head({}, found, compared).remarks,
              testing::ElementsAre(testing::StartsWith("The head conflicts with the base `" + tip.substr(0, 10))));
}

TEST_F(LocalCommits, AClosedPullRequestKeepsItsOwnChange) {
  Commits found = commits("", "");
  found.closed = true;
  EXPECT_EQ(compared_commits(found).before + compared_commits(found).after, first + topic);
}

TEST_F(LocalCommits, UncommittedEditsCountUnlessTheHeadIsNamed) {
  write_tree(repository.path(), {{"b", "edited"}});
  const Commits found = commits("", "");
  const ComparedCommits compared = compared_commits(found);
  EXPECT_EQ(found.repository.read(compared.after, "b"), "edited");
  const Report report = seen_from_head({}, found, compared);
  EXPECT_EQ(report.head, topic);
  EXPECT_THAT(report.remarks, testing::ElementsAre("This includes uncommitted changes to 1 file."));
  EXPECT_EQ(commits("", "HEAD").uncommitted, "");
}

TEST_F(LocalCommits, AnIndexThatCannotBeReadIsMentioned) {
  repository.git("update-index --split-index");
  const Commits found = commits("", "");
  EXPECT_THAT(seen_from_head({}, found, compared_commits(found)).remarks,
              testing::ElementsAre(testing::StartsWith("Uncommitted changes are left out: cannot read git's index")));
}

TEST_F(LocalCommits, OnTheDefaultBranchEditsAreComparedWithItsTip) {
  repository.git("checkout -q main");
  write_tree(repository.path(), {{"output.json", ""}});
  EXPECT_EQ(commits("", "").base, first);
  write_tree(repository.path(), {{"a", "edited"}});
  EXPECT_EQ(commits("", "").base, tip);
}

TEST(SeenFromHead, LocationsAndThePlanHaveTheHeadsLines) {
  TestRepository made;
  const auto root = made.commit({{"pins", "a==1\n\n\n\nb==1\n"}});
  const auto head = made.commit({{"pins", "a==1\n\n\n\nb==2\n"}});
  made.git("checkout -q --detach " + root);
  const auto base = made.commit({{"pins", "# new\na==2\n\n\n\nb==1\n"}, {"added", "c==1\n"}});
  const Commits commits = local_commits(GitRepository(made.path()), base, head);
  const auto seen = [&](const Location& place) {
    const std::vector<Suggestion> edits = {{place, "2", "3"}};
    return seen_from_head({.findings = {{.location = place, .suggestions = edits}}, .plan = Plan{edits, "tried"}},
                          commits, compared_commits(commits));
  };

  const Report own = seen({"pins", 6, 4});
  EXPECT_EQ(own.findings[0].location, (Location{"pins", 5, 4}));
  EXPECT_EQ(own.findings[0].suggestions, own.plan.value_or(Plan{}).edits);
  EXPECT_THAT(own.plan.value_or(Plan{}).patch, testing::EndsWith("@@ -2,4 +2,4 @@ a==1\n \n \n \n-b==2\n+b==3\n"));

  const Report other = seen({"pins", 2, 4});
  EXPECT_EQ(other.findings[0].location, (Location{"pins"}));
  EXPECT_THAT(other.findings[0].evidence,
              testing::ElementsAre("`pins:2` comes from the base, and is not in the head."));
  const Plan plan = other.plan.value_or(Plan{});
  EXPECT_TRUE(other.findings[0].suggestions.empty() && plan.edits.empty());
  EXPECT_EQ(plan.patch, "tried");
  EXPECT_THAT(plan.notes, testing::ElementsAre(testing::HasSubstr("merge the base first")));

  EXPECT_EQ(seen({"added", 1}).findings[0].location, Location{});
  EXPECT_EQ(seen({"/opt/constraints.txt", 3}).findings[0].location, (Location{"/opt/constraints.txt", 3}));
}

TEST(EditedFiles, AppliesEachEditWhereItWasMeant) {
  TestRepository made;
  const auto commit = made.commit({{"pins", "a==1 b==1\r\nc==1\r\n"}});
  const auto edited = [&](const std::vector<Suggestion>& edits) {
    return edited_files(GitRepository(made.path()), commit, edits).value_or(FileTree{{"pins", "none"}})["pins"];
  };
  const Suggestion longer{{"pins", 1, 4}, "1", "1.10"};
  EXPECT_EQ(edited({{{"pins", 1, 9}, "1", "2"}, longer, longer, {{"pins", 3, 1}, "", "d==1\r\n"}}),
            "a==1.10 b==2\r\nc==1\r\nd==1\r\n");
  EXPECT_EQ(edited({longer, {{"pins", 1, 1}, "a==1", "a"}}), "none");
  EXPECT_EQ(edited({{{"pins", 1, 1}, "c==1", "c"}}), "none");
  EXPECT_EQ(edited({{{"pins", 4, 1}, "", "x"}}), "none");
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
