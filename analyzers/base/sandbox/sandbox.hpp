#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/bytes.hpp"

// Bytes that strangers chose are parsed in a child program. The child has an empty environment, no network, and
// limits on time and memory. It gets one request and gives one answer; use codec.hpp for both.

namespace abibot {

struct Limits {
  /// Counts the child's own time, not the time that `Task::serve` takes to get the bytes.
  std::chrono::seconds time{120};
  std::uint64_t memory_mb = 2048;
  bool network = false;
};

struct Task {
  /// The entry in the child's table of handlers.
  std::string name;
  std::string request;
  /// A program that is installed with abibot.
  std::string program = "abibot-parse";
  Limits limits;
  /// Open files that the child inherits, as `TaskInput::files`.
  std::vector<int> files;
  /// Sends the child the bytes that it asks for through `TaskInput::data`.
  std::function<void(ByteRange, const Sink&)> serve;
  /// Ends the child early.
  std::stop_token stop;
};

/// Returns the child's answer. Throws the child's Error, what `serve` threw, or an Error that says how the child died.
std::string run_task(const Task& task);

struct TaskInput {
  std::string_view request;
  std::vector<int> files;
  /// Each call costs a round trip, and what is left unread of one range is still transferred before the next.
  RangeReader data;
};

struct TaskHandler {
  std::string_view name;
  std::function<std::string(const TaskInput&)> run;
};

/// The whole `main` of a child program.
int serve_task(int argc, char** argv, const std::vector<TaskHandler>& handlers);

}  // namespace abibot
