#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>

// Each attempt at a job runs in a process of its own, so that a crash, a hang or a leak ends with it and costs no other
// job anything. The process is the running program again, with the same arguments and so the same settings.

namespace abibot {

struct JobProcess {
  std::string request;
  /// An open file that the process inherits, as kInheritedJobFile.
  int file = -1;
  /// Tells the process to stop. It is killed if it has not answered `grace` later.
  std::stop_token stop;
  std::chrono::seconds grace{0};
};

inline constexpr int kInheritedJobFile = 4;

struct JobProcessEnd {
  /// Nothing if the process died.
  std::optional<std::string> answer;
  /// How it died, such as "crashed (Segmentation fault)".
  std::string death;
};

/// Returns once the process is gone. Throws an `unavailable` Error if it cannot be started.
JobProcessEnd run_job_process(const JobProcess& process);

/// Whether `run_job_process` started this process.
bool is_job_process();

/// Answers the request and exits.
[[noreturn]] void answer_job_request(
    const std::function<std::string(const std::string& request, const std::stop_token&)>& work);

}  // namespace abibot
