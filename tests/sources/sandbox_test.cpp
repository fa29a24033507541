#include "analyzers/base/sandbox/sandbox.hpp"

#include <cstdlib>

#include "analyzers/base/sandbox/sanitized.hpp"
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

TEST(Sandbox, AChildHasNoNetworkUnlessItsTaskDoes) {
  auto task = child_task("socket");
  EXPECT_EQ(run_task(task), "refused");
  task.limits.network = true;
  EXPECT_EQ(run_task(task), "opened");
}

TEST(Sandbox, AChildRunsNoProgram) {
  EXPECT_EQ(run_task(child_task("program")), "refused");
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
