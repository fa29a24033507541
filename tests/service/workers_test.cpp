#include "bot/service/workers.hpp"

#include <sys/resource.h>

#include "tests/service/stores.hpp"

namespace abibot {
namespace {

using namespace std::chrono_literals;

constexpr auto kDone = JobResult::Outcome::done;
constexpr auto kRetry = JobResult::Outcome::retry;
constexpr auto kFailed = JobResult::Outcome::failed;

JobResult run_until_stopped(const std::stop_token& stop) {
  EXPECT_TRUE(eventually([&] { return stop.stop_requested(); }));
  return {kRetry, "stopped"};
}

TEST(Attempt, RetriesThenTellsThePullRequest) {
  struct Case {
    std::string name;
    QueuedJob job;
    JobResult ran;
    JobResult telling;
    Attempt::Result result;
    std::string told;
  };
  using enum Attempt::Result;
  const std::vector<Case> cases = {
      {"success", {}, {kDone}, {}, done, ""},
      {"a passing failure", {.failures = 1}, {kRetry, "502"}, {}, retried, ""},
      {"the last attempt", {.failures = 2}, {kRetry, "502"}, {kDone}, failed, "502"},
      {"a lasting failure", {}, {kFailed, "bad"}, {kDone}, failed, "bad"},
      {"a rate limit", {.failures = 2}, {kRetry, "429", 60s}, {}, postponed, ""},
      {"the forge is still down", {.failures = 2}, {kRetry, "502"}, {kRetry}, retried, "502"},
      {"the forge is back", {.failures = 50}, {kDone}, {}, done, ""},
      {"the forge stays down", {.failures = 3 + kTellingAttempts}, {kRetry, "502"}, {kRetry}, failed, "502"},
      {"the forge refuses", {}, {kFailed, "404"}, {kFailed}, failed, "404"},
      {"crashes", {.crashes = kCrashLimit}, {kDone}, {kDone}, failed, "the worker died 20 times during this job"},
  };
  for (const auto& test : cases) {
    std::string told;
    const JobRunner runner{[&](const auto&, const auto&) { return test.ran; },
                           [&](const auto&, const std::string& cause, const auto&) {
                             told = cause;
                             return test.telling;
                           }};
    const auto attempt = attempt_job(runner, test.job, {.attempts = 3}, {});
    EXPECT_EQ(attempt.result, test.result) << test.name;
    EXPECT_EQ(told, test.told) << test.name;
    EXPECT_EQ(attempt.delay > 0s, test.result == retried || test.result == postponed) << test.name;
    EXPECT_GE(attempt.delay, test.ran.retry_after) << test.name;
  }
}

TEST(Attempt, StopsAJobAtItsTimeLimit) {
  const JobRunner runner{
      [](const auto&, const auto& stop) { return run_until_stopped(stop); },
      [](const auto&, const auto&, const auto& stop) { return JobResult{stop.stop_requested() ? kRetry : kDone}; }};
  const auto attempt = attempt_job(runner, {}, {.time = 0s}, {});
  EXPECT_EQ(attempt.result, Attempt::Result::failed);
  EXPECT_EQ(attempt.detail, "the job was stopped at its limit of 0 s");
}

TEST(Attempt, OnlyTheWorkHasALowerPriority) {
  const int own = getpriority(PRIO_PROCESS, 0);
  int of_work = 0;
  const auto run = [&](const auto&, const auto&) {
    of_work = getpriority(PRIO_PROCESS, 0);
    return JobResult{};
  };
  attempt_job({run}, {}, {}, {});
  EXPECT_EQ(of_work, std::min(own + 10, 19));
  EXPECT_EQ(getpriority(PRIO_PROCESS, 0), own);
}

TEST(Attempt, DelaysDoubleUpToALimit) {
  const auto between = [](auto least, auto most) { return testing::AllOf(testing::Ge(least), testing::Le(most)); };
  EXPECT_THAT(retry_delay(0), between(750ms, 1s));
  EXPECT_THAT(retry_delay(3), between(6s, 8s));
  EXPECT_THAT(retry_delay(1000), between(11min, kLongestRetryDelay));
}

/// A job whose payload is `slow` runs until it is stopped.
class WorkersTest : public StoreTest {
 protected:
  std::unique_ptr<Workers> start(std::size_t count) {
    const auto run = [this](const QueuedJob& job, const std::stop_token& stop) {
      ++started_;
      auto result = job.payload == "slow" ? run_until_stopped(stop) : JobResult{};
      ++(result.outcome == kDone ? finished_ : stopped_);
      return result;
    };
    return std::make_unique<Workers>(count, AttemptLimits{}, JobRunner{run}, *store_, log_, metrics_);
  }

  void add_slow(const std::string& lane) {
    auto job = push_job(lane, lane);
    job.payload = "slow";
    store_->enqueue({job});
  }

  std::unique_ptr<JobStore> store_ = open();
  Log log_{[](std::string text) { return text; }};
  Metrics metrics_;
  std::atomic<int> started_ = 0;
  std::atomic<int> finished_ = 0;
  std::atomic<int> stopped_ = 0;
};

INSTANTIATE_TEST_SUITE_P(, WorkersTest, testing::Values("sqlite"), [](const auto& test) { return test.param; });

TEST_P(WorkersTest, ASlowRepositoryLeavesAWorkerForTheOthers) {
  for (const auto* lane : {"o/slow#1", "o/slow#2", "o/slow#3", "o/slow#4"}) add_slow(lane);
  const auto workers = start(3);
  ASSERT_TRUE(eventually([&] { return started_ == 2; }));
  store_->enqueue({push_job("d1", "o/quick#1")});
  EXPECT_TRUE(eventually([&] { return finished_ == 1; }));
  EXPECT_EQ(started_, 3);
}

TEST_P(WorkersTest, ANewerPushStopsTheRunningJob) {
  add_slow("o/a#1");
  const auto workers = start(2);
  ASSERT_TRUE(eventually([&] { return started_ == 1; }));
  open()->enqueue({push_job("d2", "o/a#1", "c2")});
  ASSERT_TRUE(eventually([&] { return finished_ == 1; }));
  EXPECT_EQ(started_, 2);
  EXPECT_THAT(metrics_.text({}), testing::HasSubstr("{kind=\"review\",result=\"superseded\"} 1\n"));
}

TEST_P(WorkersTest, StoppingGivesJobsBackWithoutBlame) {
  add_slow("o/a#1");
  auto workers = start(1);
  ASSERT_TRUE(eventually([&] { return started_ == 1; }));
  workers.reset();
  const auto job = open()->claim(1).value();
  EXPECT_EQ(job.failures + job.crashes, 0);
}

TEST_P(WorkersTest, AJobStopsWhileItsLeaseCannotBeRenewedAndThenRunsAgain) {
  add_slow("o/a#1");
  const auto workers = start(1);
  ASSERT_TRUE(eventually([&] { return started_ == 1; }));
  outage() = true;
  EXPECT_TRUE(eventually([&] { return stopped_ == 1; }));
  outage() = false;
  EXPECT_TRUE(eventually([&] { return started_ == 2; }));
}

}  // namespace
}  // namespace abibot
