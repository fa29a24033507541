#include "bot/service/job_store.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "bot/config/cron.hpp"
#include "bot/service/schema.hpp"

namespace abibot {
namespace {

// One index look-up for each repository, so that a long queue costs no more than a short one.
constexpr const char* kNextJob = R"(
  SELECT job FROM (
    SELECT last_turn,
      (SELECT COUNT(*) FROM leases WHERE repository = name) AS running,
      (SELECT COUNT(*) FROM leases WHERE repository = name AND session = $1) AS own,
      (SELECT id FROM jobs WHERE repository = name AND run_at <= $2 AND lane NOT IN (SELECT lane FROM leases)
       ORDER BY id LIMIT 1) AS job
    FROM repositories) AS candidates
  WHERE job IS NOT NULL AND own < $3 ORDER BY running, last_turn, job LIMIT 1)";

constexpr const char* kAddRepository = "INSERT INTO repositories (name) VALUES ($1) ON CONFLICT DO NOTHING";

std::int64_t stamp(Instant time) {
  return time.time_since_epoch().count();
}

std::int64_t next_stamp(const std::string& cron, Instant now) {
  return stamp(next_time(parse_cron(cron), std::chrono::floor<std::chrono::seconds>(now)));
}

std::int64_t integer(const std::string& column) {
  return std::stoll(column);
}

}  // namespace

JobStore::JobStore(std::unique_ptr<Database> database) : database_(std::move(database)) {
  transact([&](Instant) { migrate(*database_); });
}

void JobStore::transact(const std::function<void(Instant)>& work) {
  const std::lock_guard lock(mutex_);
  try {
    work(database_->begin());
    query("COMMIT");
  } catch (...) {
    try {
      query("ROLLBACK");
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the failure itself ended the transaction.
    }
    throw;
  }
}

std::vector<SqlRow> JobStore::query(const std::string& sql, const std::vector<SqlValue>& parameters) {
  return database_->query(sql, parameters);
}

void JobStore::insert(const QueuedJob& job, Instant now) {
  if (job.supersedes) {
    query("DELETE FROM jobs WHERE lane = $1 AND kind = $2 AND id NOT IN (SELECT job FROM leases)",
          {job.lane, job.kind});
    query("UPDATE jobs SET superseded = 1 WHERE lane = $1 AND kind = $2 AND revision <> $3",
          {job.lane, job.kind, job.revision});
  }
  query(R"(INSERT INTO jobs (delivery, repository, lane, kind, revision, payload, run_at)
           VALUES ($1, $2, $3, $4, $5, $6, $7))",
        {job.delivery, job.repository, job.lane, job.kind, job.revision, job.payload, stamp(now)});
}

std::vector<bool> JobStore::enqueue(const std::vector<QueuedJob>& jobs) {
  std::vector<bool> fresh;
  transact([&](Instant now) {
    std::set<std::string> repositories;
    for (const auto& job : jobs) {
      const auto added = query("INSERT INTO deliveries VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id",
                               {job.delivery, stamp(now)});
      fresh.push_back(!added.empty());
      if (added.empty()) continue;
      if (repositories.insert(job.repository).second) query(kAddRepository, {job.repository});
      insert(job, now);
    }
  });
  return fresh;
}

void JobStore::recover_abandoned(Instant now) {
  for (const auto& lease :
       query("SELECT job, session, renewed_at FROM leases WHERE renewed_at <= $1", {stamp(now - kLeaseGrace)})) {
    const auto job = integer(lease[0]);
    const auto session = integer(lease[1]);
    const bool expired = integer(lease[2]) <= stamp(now - kLeaseTime);
    if (!expired && (session == database_->session() || database_->is_open(session))) continue;
    query("DELETE FROM leases WHERE job = $1", {job});
    query("DELETE FROM jobs WHERE id = $1 AND superseded = 1", {job});
    query("UPDATE jobs SET crashes = crashes + 1 WHERE id = $1", {job});
  }
}

std::optional<QueuedJob> JobStore::claim(std::int64_t repository_limit) {
  std::optional<QueuedJob> job;
  transact([&](Instant now) {
    recover_abandoned(now);
    const auto next = query(kNextJob, {database_->session(), stamp(now), repository_limit});
    if (next.empty()) return;
    const auto id = integer(next[0][0]);
    const auto row =
        query("SELECT delivery, repository, lane, kind, revision, payload, failures, crashes FROM jobs WHERE id = $1",
              {id})[0];
    job = {row[0], row[1], row[2], row[3], row[4], row[5], false, id, integer(row[6]), integer(row[7])};
    query("INSERT INTO leases VALUES ($1, $2, $3, $4, $5)",
          {job->lane, id, job->repository, database_->session(), stamp(now)});
    query("UPDATE repositories SET last_turn = (SELECT MAX(last_turn) + 1 FROM repositories) WHERE name = $1",
          {job->repository});
  });
  return job;
}

std::vector<Lease> JobStore::renew(const std::vector<std::int64_t>& jobs) {
  std::vector<Lease> leases;
  transact([&](Instant now) {
    for (const auto job : jobs) {
      const auto held = query(R"(UPDATE leases SET renewed_at = $1 WHERE job = $2 AND session = $3
                                 RETURNING (SELECT superseded FROM jobs WHERE id = $2))",
                              {stamp(now), job, database_->session()});
      leases.push_back(held.empty() ? Lease::lost : held[0][0] == "1" ? Lease::superseded : Lease::held);
    }
  });
  return leases;
}

bool JobStore::drop_lease(std::int64_t job) {
  return !query("DELETE FROM leases WHERE job = $1 AND session = $2 RETURNING job", {job, database_->session()})
              .empty();
}

void JobStore::finish(std::int64_t job) {
  transact([&](Instant) {
    if (drop_lease(job)) query("DELETE FROM jobs WHERE id = $1", {job});
  });
}

void JobStore::release(std::int64_t job, std::chrono::milliseconds delay, bool failed) {
  transact([&](Instant now) {
    if (!drop_lease(job)) return;
    query("DELETE FROM jobs WHERE id = $1 AND superseded = 1", {job});
    query("UPDATE jobs SET run_at = $2, failures = failures + $3 WHERE id = $1",
          {job, stamp(now + delay), failed ? 1 : 0});
  });
}

void JobStore::add_repositories(const std::vector<std::string>& names) {
  transact([&](Instant) {
    for (const auto& name : names) query(kAddRepository, {name});
  });
}

void JobStore::set_schedule(const std::string& repository, const std::string& cron) {
  transact([&](Instant now) {
    query(kAddRepository, {repository});
    query("UPDATE repositories SET schedule = $2, due_at = $3 WHERE name = $1 AND schedule <> $2",
          {repository, cron, cron.empty() ? 0 : next_stamp(cron, now)});
  });
}

void JobStore::expire_schedules() {
  transact([&](Instant) { query("UPDATE repositories SET reread_at = 0"); });
}

std::size_t JobStore::enqueue_due() {
  std::size_t count = 0;
  transact([&](Instant now) {
    const auto add = [&](std::string_view kind, const std::string& repository) {
      insert(repository_job(kind, repository, fmt::format("{}-{}", kind, stamp(now))), now);
      ++count;
    };
    for (const auto& row : query("UPDATE repositories SET reread_at = $2 WHERE reread_at <= $1 RETURNING name",
                                 {stamp(now), stamp(now + kScheduleAge)})) {
      add(kScheduleJob, row[0]);
    }
    for (const auto& row :
         query("SELECT name, schedule FROM repositories WHERE schedule <> '' AND due_at <= $1", {stamp(now)})) {
      query("UPDATE repositories SET due_at = $2 WHERE name = $1", {row[0], next_stamp(row[1], now)});
      add(kStaleJob, row[0]);
    }
  });
  return count;
}

void JobStore::forget_old_deliveries() {
  transact(
      [&](Instant now) { query("DELETE FROM deliveries WHERE received_at < $1", {stamp(now - kDeliveryMemory)}); });
}

QueueDepth JobStore::depth() {
  QueueDepth depth;
  transact([&](Instant now) {
    const auto row = query(R"(SELECT COUNT(*), (SELECT COUNT(*) FROM leases), COUNT(*) FILTER (WHERE failures > 0),
                                     COALESCE(MAX($1 - run_at), 0)
                              FROM jobs WHERE id NOT IN (SELECT job FROM leases))",
                           {stamp(now)})[0];
    depth = {integer(row[0]), integer(row[1]), integer(row[2]),
             std::chrono::milliseconds(std::max<std::int64_t>(integer(row[3]), 0))};
  });
  return depth;
}

void JobStore::probe() {
  // Only a write finds a full disk or a read-only server. No delivery has the empty id.
  transact([&](Instant now) {
    query("INSERT INTO deliveries VALUES ('', $1) ON CONFLICT (id) DO UPDATE SET received_at = $1", {stamp(now)});
  });
}

}  // namespace abibot
