#pragma once

#include <deque>
#include <string>
#include <vector>

#include "abibot/report.hpp"
#include "analyzers/wheel/faults.hpp"

namespace abibot {

/// A binary of a consumer that is loaded by itself, as against one that another of its binaries brings in.
struct Module {
  LinkMap map;
  std::vector<Fault> faults;
  /// The CUDA major version that its package's files in `map` are built for, and the one that it meets; 0 if unknown.
  int cuda = 0;
  int system_cuda = 0;
  /// The file and the soname that show `cuda`.
  const Binary* cuda_file = nullptr;
  /// Equal for the builds among which the package chooses one at import.
  std::string family;

  /// Another of its family is the one to be loaded, or it is `optional` and a vendor's plug-in.
  bool passed_over = false;
  /// Its name holds the very CUDA version that the environment has, so no other of its family stands in for it.
  bool selected = false;
  /// A sentence on why its faults may do no harm, which makes them warnings. Empty if they are errors.
  std::string mitigation;
  /// It lacks a library that nothing else of the package needs.
  bool optional = false;

  Binary& root() const { return *map.front().binary; }
  bool other_cuda() const { return cuda != 0 && system_cuda != 0 && cuda != system_cuda; }
};

/// Faults point into a module's map, so modules stay in place.
using Modules = std::deque<Module>;

/// Loads each module of a consumer whose binaries have been read.
Modules load_modules(FileSpace& space, PythonImports& imports, FaultFinder& finder, const Package& consumer);

/// Decides which modules are alternatives that are passed over, and which are optional.
void judge_modules(FileSpace& space, PythonImports& imports, Modules& modules);

/// Whether the loader of this system could map it at all.
bool is_loadable(const System& system, const Binary& binary);

}  // namespace abibot
