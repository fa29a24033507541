#include <thread>

#include "analyzers/base/system/environment.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/git.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using testing::ElementsAre;

class GitCommits : public testing::Test {
 protected:
  /// Every file below .git, with its size and the time of its last change.
  std::string git_folder() const {
    return must_run("find " + shell_quote((made.path() / ".git").string()) + " -printf '%p %s %C@\\n' | sort");
  }

  std::string commit_on(const std::string& parent, const FileTree& files) {
    made.git("checkout -q --detach " + parent);
    return made.commit(files);
  }

  TestRepository made;
};

TEST_F(GitCommits, EditsGiveTheTreeThatGitWouldAndWriteNothing) {
  write_tree(made.path(), {{"bin/run.sh", "old"}});
  std::filesystem::permissions(made.path() / "bin/run.sh", std::filesystem::perms::owner_all);
  std::filesystem::create_directory_symlink("deps", made.path() / "linked");
  const auto parent = made.commit({{"deps/a.txt", "1"}, {"deps/b.txt", "2"}});
  const std::string before = git_folder();

  const GitRepository repository(made.path());
  // The second file's new bytes are in the repository already.
  const FileTree edits = {{"bin/run.sh", "new"}, {"linked/a.txt", "2"}, {"new/file", ""}};
  const auto edited = repository.commit_edits(parent, edits);
  EXPECT_EQ(repository.commit_edits(parent, edits), edited);
  EXPECT_EQ(repository.find_commit(edited), edited);
  EXPECT_THAT(repository.parents(edited), ElementsAre(parent));
  EXPECT_EQ(repository.commit_edits(parent, {{"deps/a.txt", "1"}}), parent);
  EXPECT_EQ(git_folder(), before);

  must_run("cd " + shell_quote(made.path().string()) + " && printf new > bin/run.sh");
  made.commit({{"deps/a.txt", "2"}, {"new/file", ""}});
  EXPECT_EQ(repository.object_id(edited, ""), made.git("rev-parse HEAD^{tree}"));
}

TEST_F(GitCommits, RefusesToEditWhatIsNoFile) {
  const auto parent = made.commit({{"deps/a.txt", "1"}});
  for (const std::string path : {"deps", "../outside"}) {
    EXPECT_EQ(error_of([&] { GitRepository(made.path()).commit_edits(parent, {{path, "x"}}); }),
              "cannot edit `" + path + "`, which is no file of the repository");
  }
}

TEST_F(GitCommits, SeveralThreadsEditAtOnce) {
  const auto parent = made.commit({{"deps/a.txt", "start"}});
  const GitRepository repository(made.path());
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&, thread] {
      for (int round = 0; round < 50; ++round) {
        const std::string text = std::to_string(thread * 25 + round);
        const auto edited = repository.commit_edits(parent, {{"deps/a.txt", text}});
        EXPECT_EQ(repository.read(edited, "deps/a.txt"), text);
        EXPECT_THAT(repository.patch(parent, edited), testing::HasSubstr("\n+" + text + "\n"));
      }
    });
  }
}

TEST_F(GitCommits, GitAppliesAPatch) {
  made.git("config diff.noprefix true");
  const auto parent = made.commit({{".gitattributes", "*.lock -diff\n"},
                                   {"crlf.txt", "a\r\nb==1\r\nc\r\n"},
                                   {"a b/[x] é.txt", "no end"},
                                   {"uv.lock", "1\n"}});
  const GitRepository repository(made.path());
  const auto edited = repository.commit_edits(
      parent,
      {{"crlf.txt", "a\r\nb==2\r\nc\r\n"}, {"a b/[x] é.txt", "still none"}, {"uv.lock", "2\n"}, {"a b/n", "\n"}});
  const TemporaryFolder outside;
  write_file(outside.path() / "patch", repository.patch(parent, edited));
  made.git("apply --index " + shell_quote((outside.path() / "patch").string()));
  EXPECT_EQ(repository.object_id(edited, ""), made.git("write-tree"));
  EXPECT_EQ(repository.patch(parent, parent), "");
}

TEST_F(GitCommits, AMergeIsWhatGitMakesAndItsLinesLeadToTheHead) {
  const std::string middle = "2\n3\n4\n5\n6\n7\n8\n";
  const auto root = made.commit({{"both", "1\n" + middle + "9\n"}, {"old-name", "a\n" + middle}});
  const auto head = commit_on(root, {{"both", "1\n" + middle + "head\n"}, {"old-name", "head\n" + middle}});
  made.git("checkout -q --detach " + root);
  made.git("mv old-name new-name");
  const auto base = made.commit({{"both", "base\nbase\n1\n" + middle + "9\n"}, {"only-base", "x\n"}});
  const std::string before = git_folder();

  const GitRepository repository(made.path());
  const std::string merged = repository.commit_merge(base, head).value_or("");
  EXPECT_EQ(git_folder(), before);
  made.git("merge -q --no-edit " + head);
  EXPECT_EQ(repository.object_id(merged, ""), made.git("rev-parse HEAD^{tree}"));

  EXPECT_EQ(repository.follow(merged, head, {"both", 11, 2}), (Location{"both", 9, 2}));
  EXPECT_EQ(repository.follow(merged, head, {"both", 2, 2}), (Location{"both"}));
  EXPECT_EQ(repository.follow(head, merged, {"both", 1}), (Location{"both", 3}));
  EXPECT_EQ(repository.follow(merged, head, {"new-name", 1}), (Location{"old-name", 1}));
  EXPECT_EQ(repository.follow(merged, head, {"only-base", 1}), std::nullopt);
}

TEST_F(GitCommits, AMergeNeedsOnlyTheFilesThatBothSidesChange) {
  const auto root = made.commit({{"old", "1\n2\n3\n"}, {"pins", "1\n"}});
  const auto head = commit_on(root, {{"pins", "2\n"}});
  made.git("checkout -q --detach " + root);
  made.git("rm -q old");
  const auto base = made.commit({{"new", "1\n2\n4\n"}});
  // As in a partial clone.
  for (const std::string& file : {root + ":old", base + ":new"}) {
    const std::string blob = made.git("rev-parse " + file);
    ASSERT_TRUE(std::filesystem::remove(made.path() / ".git/objects" / blob.substr(0, 2) / blob.substr(2)));
  }
  const GitRepository repository(made.path());
  EXPECT_THAT(repository.changed_paths(base, repository.commit_merge(base, head).value_or(base)), ElementsAre("pins"));
}

TEST_F(GitCommits, TheUsersOwnIgnoreFileHolds) {
  const auto head = made.commit({{"file", "1"}});
  const TemporaryFolder home;
  write_tree(home.path(), {{".gitconfig", "[core]\nexcludesFile = ~/ignored\n"}, {"ignored", "scratch/\n"}});
  write_tree(made.path(), {{"scratch/requirements.txt", "a==1\n"}});
  const std::string own_home = environment_variable("HOME");
  setenv("HOME", home.path().c_str(), 1);
  EXPECT_EQ(GitRepository(made.path()).commit_work_tree(), head);
  setenv("HOME", own_home.c_str(), 1);
}

TEST_F(GitCommits, AConflictHasNoMergeAndAHeadThatIsAheadIsItsOwn) {
  const auto root = made.commit({{"file", "1\n"}});
  const auto one = commit_on(root, {{"file", "2\n"}});
  const auto other = commit_on(root, {{"file", "3\n"}});
  const GitRepository repository(made.path());
  EXPECT_EQ(repository.commit_merge(one, other), std::nullopt);
  EXPECT_EQ(repository.commit_merge(root, other), other);
}

TEST_F(GitCommits, TheWorkTreeHasWhatGitWouldAdd) {
  const auto head = made.commit({{".gitignore", "*.log\n"},
                                 {"edited", "1"},
                                 {"staged", "1"},
                                 {"gone/file", "1"},
                                 {"was-file", "1"},
                                 {"was-folder/file", "1"}});
  const GitRepository repository(made.path());
  EXPECT_EQ(repository.work_folder(), std::filesystem::canonical(made.path()));
  EXPECT_EQ(repository.commit_work_tree(), head);

  for (const char* path : {"gone", "was-file", "was-folder"}) std::filesystem::remove_all(made.path() / path);
  write_tree(made.path(), {{"staged", "22"}, {"added", "22"}});
  made.git("add staged added");
  write_tree(made.path(),
             {{"edited", "22"}, {"new/deep", "22"}, {"a.log", ""}, {"was-file/x", "22"}, {"was-folder", "22"}});
  std::filesystem::create_symlink("edited", made.path() / "link");
  const std::string before = git_folder();
  const auto work = repository.commit_work_tree();
  EXPECT_EQ(git_folder(), before);

  const auto added = made.commit({});
  EXPECT_EQ(join(repository.changed_paths(head, work), "\n"), made.git("diff --no-renames --name-only HEAD^ HEAD"));
  for (const GitFile& file : repository.list(work)) {
    EXPECT_EQ(repository.read(work, file.path), repository.read(added, file.path)) << file.path;
  }
}

TEST_F(GitCommits, AHugeNewFileIsNotReadAndASparseCheckoutDeletesNothing) {
  const auto head = made.commit({{"in/a", "1"}, {"out/a", "1"}});
  made.git("sparse-checkout set in");
  made.git("init -q in/nested");
  write_tree(made.path(), {{"in/weights", ""}, {"in/nested/file", ""}});
  std::filesystem::resize_file(made.path() / "in/weights", std::uintmax_t{200} << 30);
  const GitRepository repository(made.path());
  const auto work = repository.commit_work_tree();
  EXPECT_THAT(repository.changed_paths(head, work), ElementsAre("in/weights"));
  EXPECT_EQ(error_of([&] { repository.read(work, "in/weights"); }),
            "in/weights is longer than the limit of 33554432 bytes");
}

TEST_F(GitCommits, SubmodulesAreListedOnRequestAndCountAsChanged) {
  const auto first = made.commit({{"file", "1"}});
  made.git("update-index --add --cacheinfo 160000," + first + ",third_party/sdk");
  made.git("commit -qm submodule");
  const auto second = made.git("rev-parse HEAD");
  const GitRepository repository(made.path());
  EXPECT_THAT(repository.changed_paths(first, second), ElementsAre("third_party/sdk"));
  EXPECT_THAT(repository.list(second, "third_party"), testing::IsEmpty());
  const auto listed = repository.list(second, "third_party", {}, Submodules::include);
  ASSERT_EQ(listed.size(), 1U);
  EXPECT_TRUE(listed[0].submodule);
  EXPECT_EQ(listed[0].blob, first);
}

}  // namespace
}  // namespace abibot
