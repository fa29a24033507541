#pragma once

#include <memory>
#include <string>

#include "analyzers/base/sandbox/sandbox.hpp"

namespace abibot {

/// Children that answer one request after another, for small inputs that take less time to parse than a child takes to
/// start. A child that an input has subverted could falsify later answers, so give a pool the bytes of only one source.
/// A child that fails is replaced. Safe for several threads.
class ChildPool {
 public:
  ChildPool();
  ChildPool(const ChildPool&) = delete;
  ChildPool& operator=(const ChildPool&) = delete;
  ~ChildPool();

  /// As `run_task`. Tasks of one name must agree in program and memory limit, and have no `access` and no `files`.
  std::string run(const Task& task) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace abibot
