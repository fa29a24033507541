#pragma once

#include <thread>

#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/system/files.hpp"

namespace abibot {

/// The parent's side of a child's files: while it lives, it makes those of the child's FileCalls that `access` allows.
class FileBroker {
 public:
  FileBroker(Descriptor socket, FileAccess access);
  FileBroker(const FileBroker&) = delete;
  FileBroker& operator=(const FileBroker&) = delete;
  ~FileBroker();

 private:
  Descriptor socket_;
  std::jthread thread_;
};

}  // namespace abibot
