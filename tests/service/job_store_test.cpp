#include <set>

#include "analyzers/base/system/parallel.hpp"
#include "bot/service/schema.hpp"
#include "tests/service/stores.hpp"

namespace abibot {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

constexpr std::int64_t kNoRepositoryLimit = 100;

class JobStoreContract : public StoreTest {
 protected:
  /// Finishes every job that can run, and gives one field of each.
  static std::vector<std::string> work_off(JobStore& store, std::string QueuedJob::* field = &QueuedJob::delivery) {
    std::vector<std::string> done;
    while (const auto job = store.claim(kNoRepositoryLimit)) {
      done.push_back((*job).*field);
      store.finish(job->id);
    }
    return done;
  }
};

INSTANTIATE_TEST_SUITE_P(, JobStoreContract, testing::Values("sqlite", "postgresql"),
                         [](const auto& test) { return test.param; });

TEST_P(JobStoreContract, KeepsAJobAsItWasGiven) {
  auto given = push_job("d1", "o/a#1");
  given.payload = R"({"text": "naïve '; DROP TABLE jobs; -- \\ $1"})";
  open()->enqueue({given});
  const auto job = open()->claim(1).value();
  EXPECT_THAT((std::vector{job.delivery, job.repository, job.lane, job.kind, job.revision, job.payload}),
              ElementsAre("d1", "o/a", "o/a#1", "review", "c1", given.payload));
}

TEST_P(JobStoreContract, KnowsARepeatedDeliveryForAWeek) {
  const auto store = open();
  const auto job = push_job("d1", "o/a#1");
  EXPECT_THAT(store->enqueue({job, job}), ElementsAre(true, false));
  EXPECT_THAT(work_off(*store), ElementsAre("d1"));
  pass(kDeliveryMemory);
  store->forget_old_deliveries();
  EXPECT_THAT(open()->enqueue({job}), ElementsAre(false));
  EXPECT_THAT(work_off(*store), IsEmpty());
  pass(1s);
  store->forget_old_deliveries();
  EXPECT_THAT(store->enqueue({job}), ElementsAre(true));
}

TEST_P(JobStoreContract, DoesNotMarkADeliveryWhoseJobWasNotStored) {
  const auto store = open();
  const auto rename = [&](const std::string& from, const std::string& to) {
    const auto database = connect();
    database->begin();
    database->query("ALTER TABLE " + from + " RENAME TO " + to, {});
    database->query("COMMIT", {});
  };
  rename("jobs", "away");
  EXPECT_THAT(error_of([&] { store->enqueue({push_job("d1", "o/a#1")}); }), testing::HasSubstr("jobs"));
  rename("away", "jobs");
  EXPECT_THAT(store->enqueue({push_job("d1", "o/a#1")}), ElementsAre(true));
}

TEST_P(JobStoreContract, RunsOneJobOfALaneAtATime) {
  const auto first = open();
  const auto second = open();
  const QueuedJob command{"d2", "o/a", "o/a#1", "command"};
  first->enqueue({push_job("d1", "o/a#1"), command, push_job("d3", "o/a#2")});
  const auto running = first->claim(1).value();
  EXPECT_THAT(work_off(*second), ElementsAre("d3"));
  first->finish(running.id);
  EXPECT_THAT(work_off(*second), ElementsAre("d2"));
}

TEST_P(JobStoreContract, APushReplacesWaitingReviewsAndNothingElse) {
  const auto store = open();
  store->enqueue({push_job("d1", "o/a#1"),
                  {"d2", "o/a", "o/a#1", "command"},
                  {"d3", "o/a", "o/a#1", "command"},
                  push_job("d4", "o/a#2"),
                  push_job("d5", "o/a#1", "c2")});
  EXPECT_THAT(work_off(*store), ElementsAre("d2", "d3", "d4", "d5"));
}

TEST_P(JobStoreContract, OnlyAnotherCommitSupersedesARunningJob) {
  const auto store = open();
  store->enqueue({push_job("d1", "o/a#1")});
  const auto running = store->claim(1).value();
  open()->enqueue({push_job("d2", "o/a#1")});
  EXPECT_THAT(store->renew({running.id}), ElementsAre(Lease::held));
  open()->enqueue({push_job("d3", "o/a#1", "c2")});
  EXPECT_THAT(store->renew({running.id}), ElementsAre(Lease::superseded));
  EXPECT_THAT(work_off(*store), IsEmpty());
  store->release(running.id, 0s, false);
  EXPECT_THAT(work_off(*store), ElementsAre("d3"));
}

TEST_P(JobStoreContract, AReleasedJobWaitsOutItsDelay) {
  const auto store = open();
  store->enqueue({push_job("d1", "o/a#1")});
  store->release(store->claim(1).value().id, 0s, false);
  store->release(store->claim(1).value().id, 10s, true);
  pass(9999ms);
  EXPECT_FALSE(store->claim(1));
  pass(1ms);
  EXPECT_EQ(store->claim(1).value().failures, 1);
}

TEST_P(JobStoreContract, ADeadWorkersJobResumesAfterTheGrace) {
  const auto store = open();
  store->enqueue({push_job("d1", "o/a#1")});
  ASSERT_TRUE(open()->claim(1));
  pass(kLeaseGrace - 1ms);
  EXPECT_FALSE(store->claim(1));
  pass(1ms);
  std::optional<QueuedJob> job;
  ASSERT_TRUE(eventually([&] { return (job = store->claim(1)).has_value(); }));
  EXPECT_EQ(job->crashes, 1);
  EXPECT_EQ(job->failures, 0);
}

TEST_P(JobStoreContract, AFrozenWorkerLosesItsLeaseAndCannotTouchTheJob) {
  const auto frozen = open();
  const auto other = open();
  frozen->enqueue({push_job("d1", "o/a#1")});
  const auto id = frozen->claim(1).value().id;
  pass(kLeaseTime - 1s);
  EXPECT_THAT(frozen->renew({id}), ElementsAre(Lease::held));
  pass(kLeaseTime - 1s);
  EXPECT_FALSE(other->claim(1));
  pass(1s);
  EXPECT_EQ(other->claim(1).value().id, id);
  EXPECT_THAT(frozen->renew({id}), ElementsAre(Lease::lost));
  frozen->release(id, 0s, true);
  frozen->finish(id);
  EXPECT_THAT(other->renew({id}), ElementsAre(Lease::held));
}

TEST_P(JobStoreContract, RepositoriesTakeTurns) {
  const auto store = open();
  store->enqueue({push_job("a1", "o/a#1"), push_job("a2", "o/a#2"), push_job("a3", "o/a#3"), push_job("b1", "o/b#1"),
                  push_job("b2", "o/b#2"), push_job("c1", "o/c#1")});
  EXPECT_THAT(work_off(*store), ElementsAre("a1", "b1", "c1", "a2", "b2", "a3"));
}

TEST_P(JobStoreContract, ABusyRepositoryComesLastAndStaysWithinItsLimit) {
  const auto store = open();
  store->enqueue({push_job("a1", "o/a#1"), push_job("a2", "o/a#2")});
  ASSERT_TRUE(store->claim(1));
  EXPECT_FALSE(store->claim(1));
  store->enqueue({push_job("b1", "o/b#1"), push_job("b2", "o/b#2")});
  EXPECT_THAT(work_off(*store), ElementsAre("b1", "b2", "a2"));
}

TEST_P(JobStoreContract, RacingProcessesDoEachJobOnce) {
  constexpr std::size_t kProcesses = 4;
  std::vector<QueuedJob> jobs;
  jobs.reserve(40);
  for (int i = 0; i < 40; ++i) jobs.push_back(push_job("d" + std::to_string(i), "o/a#" + std::to_string(i)));
  std::vector<std::vector<std::string>> done(kProcesses);
  const auto race = [&](std::size_t process) {
    const auto store = open();
    store->enqueue(jobs);
    done[process] = work_off(*store);
  };
  parallel_for(kProcesses, race, kProcesses);
  std::multiset<std::string> all;
  for (const auto& part : done) all.insert(part.begin(), part.end());
  for (const auto& job : jobs) EXPECT_EQ(all.count(job.delivery), 1) << job.delivery;
}

TEST_P(JobStoreContract, MeasuresTheQueue) {
  const auto store = open();
  store->enqueue({push_job("d1", "o/a#1"), push_job("d2", "o/a#2"), push_job("d3", "o/a#3")});
  store->release(store->claim(1).value().id, 1h, true);
  ASSERT_TRUE(store->claim(1));
  pass(2s);
  const auto depth = store->depth();
  EXPECT_THAT((std::vector{depth.waiting, depth.running, depth.retrying, depth.delay.count()}),
              ElementsAre(2, 1, 1, 2000));
}

TEST_P(JobStoreContract, ReadsEachSchedulePromptlyAndThenHourly) {
  const auto store = open();
  store->enqueue({push_job("d1", "o/a#1")});
  store->add_repositories({"o/a", "o/b"});
  EXPECT_EQ(store->enqueue_due(), 2);
  EXPECT_THAT(work_off(*store, &QueuedJob::lane), UnorderedElementsAre("o/a#1", "o/a schedule", "o/b schedule"));
  EXPECT_EQ(store->enqueue_due(), 0);
  pass(kScheduleAge);
  EXPECT_EQ(store->enqueue_due(), 2);
  store->expire_schedules();
  EXPECT_EQ(store->enqueue_due(), 2);
}

TEST_P(JobStoreContract, AReportRunsOnceWhoeverAsksAndIsMadeUpAfterDowntime) {
  const auto reports = [&] {
    std::ptrdiff_t count = 0;
    for (int process = 0; process < 2; ++process) {
      const auto store = open();
      store->enqueue_due();
      count += std::ranges::count(work_off(*store, &QueuedJob::kind), kStaleJob);
    }
    return count;
  };
  open()->set_schedule("o/a", "0 6 * * 1");
  pass(6h - 1s);
  EXPECT_EQ(reports(), 0);
  pass(1s);
  EXPECT_EQ(reports(), 1);
  pass(std::chrono::weeks(3) + 1h);
  open()->set_schedule("o/a", "0 6 * * 1");
  EXPECT_EQ(reports(), 1);
  open()->set_schedule("o/a", "");
  pass(std::chrono::weeks(2));
  EXPECT_EQ(reports(), 0);
}

TEST_P(JobStoreContract, UpgradesTheFirstSchemaWithItsJobs) {
  const auto database = connect();
  database->begin();
  migrate(*database, 1);
  database->query("INSERT INTO deliveries VALUES ('d1', 0)", {});
  database->query("INSERT INTO repositories (name) VALUES ('o/a')", {});
  database->query(R"(INSERT INTO jobs (delivery, repository, lane, kind, revision, payload, run_at)
                     VALUES ('d1', 'o/a', 'o/a#1', 'review', 'c1', '{}', 0))",
                  {});
  database->query("COMMIT", {});

  const auto store = open();
  EXPECT_THAT(store->enqueue({push_job("d1", "o/a#1")}), ElementsAre(false));
  store->enqueue_due();
  EXPECT_THAT(work_off(*store, &QueuedJob::lane), ElementsAre("o/a#1", "o/a schedule"));
}

TEST_P(JobStoreContract, RefusesANewerSchema) {
  open();
  const auto database = connect();
  database->begin();
  database->query("INSERT INTO schema_versions VALUES (99)", {});
  database->query("COMMIT", {});
  EXPECT_EQ(error_of([&] { open(); }), "the store has schema version 99, and this abibot knows only up to " +
                                           std::to_string(kSchemaVersion) + ": upgrade abibot");
}

TEST(Database, NamesWhatItCannotOpenButNoPassword) {
  const TemporaryFolder folder;
  const auto file = folder.path() / "jobs.sqlite";
  write_file(file, std::string(4096, 'x'));
  EXPECT_EQ(error_of([&] { open_sqlite(file); }), file.string() + ": file is not a database");
  for (const auto* url : {"mysql://u:hunter2@host/db", "postgresql://u:hunter2@[host/db"}) {
    EXPECT_EQ(error_of([&] { open_postgresql(url); }),
              "the database must be a URL such as postgresql://USER@HOST/NAME");
  }
  const auto refused =
      error_of([&] { open_postgresql("postgresql://u:hunter2@/db?host=" + folder.path().string())->begin(); });
  EXPECT_THAT(refused, testing::EndsWith("failed: No such file or directory"));
  EXPECT_THAT(refused, testing::Not(testing::HasSubstr("hunter2")));
}

}  // namespace
}  // namespace abibot
