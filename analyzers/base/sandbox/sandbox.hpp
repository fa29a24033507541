#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/bytes.hpp"

// Bytes that strangers chose are parsed in a child program. The child has an empty environment, no network, no
// files but those of its task, and limits on time and memory. It gets a request and gives an answer; use codec.hpp for
// both.

namespace abibot {

struct Limits {
  /// Counts the child's own time, not the time that `Task::serve` takes to get the bytes.
  std::chrono::seconds time{120};
  std::uint64_t memory_mb = 2048;
};

/// The files that a child may open. Beside these it can only make nameless ones with `open_spool`.
struct FileAccess {
  /// Files, and folders with all that lies below them. A link that leads out of them is not followed.
  std::vector<std::string> readable;
  /// Also every ELF program and library of this machine, and the names in every folder, since a search path can lead
  /// anywhere. Any other file then reads as empty.
  bool binaries = false;
  /// An absolute folder, spelled without links or dots, in which it may read and change everything.
  std::string writable;
};

struct Task {
  /// The entry in the child's table of handlers.
  std::string name;
  std::string request;
  /// A program that is installed with abibot.
  std::string program = "abibot-parse";
  Limits limits;
  FileAccess access;
  /// Open files that the child inherits, as `TaskInput::files`.
  std::vector<int> files;
  /// Sends the child the bytes that it asks for through `TaskInput::data`.
  std::function<void(ByteRange, const Sink&)> serve;
  /// Sends the child the reply to what it asks through `TaskInput::ask`.
  std::function<void(std::string_view question, const Sink&)> reply;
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
  /// Like `data`, for what is no range of bytes.
  std::function<Reader(std::string_view question)> ask;
};

struct TaskHandler {
  std::string_view name;
  std::function<std::string(const TaskInput&)> run;
};

/// The whole `main` of a child program.
int serve_task(int argc, char** argv, const std::vector<TaskHandler>& handlers);

}  // namespace abibot
