#include "analyzers/base/sandbox/sandbox.hpp"

#include <cstdlib>
#include <future>

#include "analyzers/base/sandbox/child_pool.hpp"
#include "analyzers/base/sandbox/sanitized.hpp"
#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/text.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

Task child_task(const std::string& name, const std::string& request = {}) {
  return {.name = name, .request = request, .program = "sandbox-child"};
}

std::string failure_of(const Task& task) {
  return error_of([&] { run_task(task); });
}

TEST(Sandbox, ACrashIsAnErrorThatSaysSo) {
  EXPECT_EQ(failure_of(child_task("crash")), "the crash reader crashed (Segmentation fault)");
}

TEST(Sandbox, StopsAChildAtItsTimeLimit) {
  auto task = child_task("hang");
  task.limits.time = std::chrono::seconds(1);
  EXPECT_EQ(failure_of(task), "the hang reader was stopped at its limit of 1 s");
}

#ifndef ABIBOT_SANITIZED
TEST(Sandbox, StopsAChildAtItsMemoryLimit) {
  auto task = child_task("grow");
  task.limits.memory_mb = 64;
  EXPECT_EQ(failure_of(task), "the grow reader was stopped at its limit of 64 MB");
}
#endif

TEST(Sandbox, CancelledWorkEndsTheChild) {
  std::stop_source source;
  source.request_stop();
  auto task = child_task("hang");
  task.stop = source.get_token();
  EXPECT_EQ(failure_of(task), "the work was cancelled");
}

TEST(Sandbox, AChildHasNoNetwork) {
  EXPECT_EQ(run_task(child_task("socket")), "refused");
}

TEST(Sandbox, AChildRunsNoProgram) {
  EXPECT_EQ(run_task(child_task("program")), "refused");
}

TEST(ChildPool, KeepsAChildUntilItFailsAndSharesItWithNoOtherPool) {
  const ChildPool pool;
  EXPECT_EQ(pool.run(child_task("count")), "1");
  EXPECT_EQ(std::async(std::launch::async, [&] { return pool.run(child_task("count")); }).get(), "2");
  EXPECT_EQ(ChildPool().run(child_task("count")), "1");
  EXPECT_EQ(error_of([&] { pool.run(child_task("count", "crash")); }), "the count reader crashed (Segmentation fault)");
  EXPECT_EQ(pool.run(child_task("count")), "1");
}

TEST(ChildPool, GivesEachOfManyThreadsItsOwnAnswer) {
  const ChildPool pool;
  std::vector<std::string> answers(64);
  parallel_for(
      answers.size(),
      [&](std::size_t i) { answers[i] = error_of([&] { pool.run(child_task("refuse", std::to_string(i))); }); }, 16);
  for (std::size_t i = 0; i < answers.size(); ++i) EXPECT_EQ(answers[i], std::to_string(i));
}

class SandboxFiles : public testing::Test {
 protected:
  SandboxFiles() {
    write_tree(root, {{"key.pem", "key"}, {"cache/entry", "facts"}, {"own/a/file", "text"}, {"own-too/file", "text"}});
    std::filesystem::create_symlink(root / "key.pem", root / "own/link");
  }

  /// `@` stands for the folder. An Error is "refused" too.
  std::string attempt(const std::string& request, const FileAccess& access = {}) const {
    auto task = child_task("files", replace_all(request, "@", root.string()));
    task.access = access;
    std::string answer = "refused";
    error_of([&] { answer = run_task(task); });
    return answer;
  }

  TemporaryFolder folder;
  std::filesystem::path root = std::filesystem::canonical(folder.path());
};

TEST_F(SandboxFiles, AChildReadsOnlyWhatItsTaskNames) {
  const FileAccess own{.readable = {root / "own", "", root / "absent"}};
  EXPECT_EQ(attempt("read @/own/a/file"), "refused");
  EXPECT_EQ(attempt("read @/own/a/file", own), "text");
  EXPECT_EQ(attempt("list @/own", own), "3");
  for (const std::string path : {"@/key.pem", "@/own/link", "@/own/../key.pem", "@/own-too/file"}) {
    EXPECT_EQ(attempt("read " + path, own), "refused") << path;
    EXPECT_EQ(attempt("read " + path, {.writable = root / "own"}), "refused") << path;
  }
}

TEST_F(SandboxFiles, AChildThatReadsBinariesGetsNoOtherFile) {
  std::filesystem::copy_file("/bin/true", root / "program");
  EXPECT_EQ(attempt("read @/program", {.binaries = true}), read_file(root / "program"));
  EXPECT_EQ(attempt("read @/key.pem", {.binaries = true}), "");
  EXPECT_EQ(attempt("list @/cache", {.binaries = true}), "1");
}

TEST_F(SandboxFiles, AChildChangesNothingOutsideItsWritableFolder) {
  for (const FileAccess& access : {FileAccess{}, FileAccess{{root}, true, root / "own"}}) {
    for (const std::string request :
         {"write @/cache/entry", "write @/cache/new", "write @/own/../cache/new", "write @/own/link",
          "empty @/cache/entry", "truncate @/cache/entry", "chmod @/cache/entry", "remove @/cache/entry",
          "mkdir @/cache/new", "rename @/key.pem @/own/key", "rename @/own/a/file @/cache/entry",
          "link @/key.pem @/own/key", "symlink @/cache @/own/cache"}) {
      EXPECT_EQ(attempt(request, access), "refused") << request;
    }
  }
  EXPECT_EQ(read_file(root / "cache/entry"), "facts");
  for (const std::string request : {"mkdir @/own/b", "write @/own/b/1", "rename @/own/b/1 @/own/2", "remove @/own/2"}) {
    EXPECT_EQ(attempt(request, {.writable = root / "own"}), "done") << request;
  }
}

TEST(Sandbox, AChildCanSpool) {
  EXPECT_EQ(run_task(child_task("spool", "bytes")), "5");
}

TEST(Sandbox, AChildGetsNoToken) {
  setenv("ABIBOT_TOKEN", "secret", 1);
  EXPECT_EQ(run_task(child_task("environment", "ABIBOT_TOKEN")), "unset");
  unsetenv("ABIBOT_TOKEN");
}

TEST(Sandbox, AnErrorKeepsItsMessageAndKind) {
  try {
    run_task(child_task("refuse", "no such member"));
    ADD_FAILURE() << "nothing was thrown";
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(), "no such member");
    EXPECT_EQ(error.kind(), Error::Kind::absent);
  }
}

TEST(Sandbox, ServesRangesEvenIfOneIsLeftUnread) {
  auto task = child_task("second_word");
  task.serve = [](ByteRange range, const Sink& sink) {
    sink(std::string_view("one two three").substr(range.offset, range.length));
  };
  EXPECT_EQ(run_task(task), "two");
}

}  // namespace
}  // namespace abibot
