#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "bot/service/database.hpp"
#include "bot/service/queued_job.hpp"

namespace abibot {

/// A lease that is not renewed for this long is taken away.
inline constexpr std::chrono::seconds kLeaseTime{30};
/// The same, if its holder is known to be gone. The wait lets a request that the holder sent last reach the forge.
inline constexpr std::chrono::seconds kLeaseGrace{3};
/// How long a delivery is known again. GitHub can repeat one for three days.
inline constexpr std::chrono::days kDeliveryMemory{7};
/// How often each repository's schedule is read anew.
inline constexpr std::chrono::hours kScheduleAge{1};

enum class Lease { held, superseded, lost };

struct QueueDepth {
  std::int64_t waiting = 0;
  std::int64_t running = 0;
  /// Those of the waiting jobs that have failed before.
  std::int64_t retrying = 0;
  /// For how long the most overdue job could have been running.
  std::chrono::milliseconds delay{0};
};

/// The queue and the schedule, which any number of threads and processes share. Each call is one transaction: it is on
/// disk when it returns, or throws an Error. Leases belong to the JobStore that claimed them.
class JobStore {
 public:
  /// Creates or upgrades the tables.
  explicit JobStore(std::unique_ptr<Database> database);

  /// For each job, whether its delivery was new.
  std::vector<bool> enqueue(const std::vector<QueuedJob>& jobs);

  /// Leases the oldest job that can run, from the repository with the fewest running jobs, and among those the one
  /// whose last turn is longest ago. Skips a repository of which this store holds `repository_limit` leases.
  std::optional<QueuedJob> claim(std::int64_t repository_limit);
  std::vector<Lease> renew(const std::vector<std::int64_t>& jobs);
  /// Removes the job. This and `release` do nothing if the lease is lost.
  void finish(std::int64_t job);
  /// Gives the job back, to run again after `delay` unless it is superseded.
  void release(std::int64_t job, std::chrono::milliseconds delay, bool failed);

  /// Puts repositories on the schedule. A job's repository gets there by itself.
  void add_repositories(const std::vector<std::string>& names);
  /// `cron` is empty for no report. Setting the same one again keeps a run that is overdue.
  void set_schedule(const std::string& repository, const std::string& cron);
  /// Has every schedule read anew.
  void expire_schedules();
  /// Enqueues the reports and the readings of schedules that are due. However many runs were missed, one is made up.
  std::size_t enqueue_due();

  void forget_old_deliveries();
  QueueDepth depth();
  /// Throws unless a job could be stored now.
  void probe();

 private:
  void transact(const std::function<void(Instant now)>& work);
  std::vector<SqlRow> query(const std::string& sql, const std::vector<SqlValue>& parameters = {});
  void insert(const QueuedJob& job, Instant now);
  void recover_abandoned(Instant now);
  bool drop_lease(std::int64_t job);

  std::mutex mutex_;
  std::unique_ptr<Database> database_;
};

}  // namespace abibot
