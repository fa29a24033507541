#pragma once

#include <optional>
#include <string>

#include <sys/types.h>

#include "analyzers/base/sandbox/file_broker.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/system/files.hpp"

namespace abibot {

/// The parent's side of one child. The child is killed with this object, and also when the thread that made it ends.
class ChildProcess {
 public:
  /// Takes the task's name, program, memory limit, access and files, which then hold for every request.
  explicit ChildProcess(const Task& task);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { stop(); }

  /// As `run_task`. After an exception the child takes no further request.
  std::string run(const Task& task);
  /// False once the child has answered without reading all that it asked for.
  bool takes_more() const { return takes_more_; }

 private:
  /// Returns the wait status.
  int stop();

  pid_t id_ = 0;
  Descriptor socket_;
  std::optional<FileBroker> broker_;
  bool takes_more_ = true;
};

}  // namespace abibot
