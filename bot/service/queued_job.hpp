#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace abibot {

struct QueuedJob {
  /// Names the job in logs. A second job for one delivery is dropped.
  std::string delivery;
  /// Repositories take turns.
  std::string repository;
  /// Jobs of one lane, such as a pull request, run one at a time.
  std::string lane;
  std::string kind;
  /// The commit that the job is about, if any.
  std::string revision;
  std::string payload;
  /// When it is stored, it replaces the waiting jobs of its lane and kind, and stops a running one of another revision.
  bool supersedes = false;

  // The store fills these in when it hands the job out.
  std::int64_t id = 0;
  std::int64_t failures = 0;
  /// How often a worker vanished while it had the job.
  std::int64_t crashes = 0;

  void serialize(auto& archive) {
    archive(delivery, repository, lane, kind, revision, payload, supersedes, id, failures, crashes);
  }
};

// The kinds of job that need nothing but their repository.
inline constexpr std::string_view kStaleJob = "stale";
inline constexpr std::string_view kScheduleJob = "schedule";

inline QueuedJob repository_job(std::string_view kind, const std::string& repository, const std::string& delivery) {
  return {.delivery = delivery,
          .repository = repository,
          .lane = repository + " " + std::string(kind),
          .kind = std::string(kind),
          .supersedes = true};
}

}  // namespace abibot
