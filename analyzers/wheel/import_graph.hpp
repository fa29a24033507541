#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/file_tree.hpp"

// Which modules a package's Python files import as soon as they are imported themselves. It reads lines, not syntax.

namespace abibot {

/// `acme.core._impl` for `acme/core/_impl.abi3.so`, and `acme` for `acme/__init__.py`.
std::string python_module_of(std::string_view path);

/// The absolute names that the file's unconditional statements import: those at the top level, and those in a `try`
/// whose handlers all raise. `from a import b` gives both `a` and `a.b`.
std::vector<std::string> eager_imports(std::string_view path, std::string_view text);

class ImportGraph {
 public:
  ImportGraph() = default;
  explicit ImportGraph(const FileTree& sources);

  /// Whether the topmost `__init__.py`, or more than half of the files, come to import the module.
  bool is_imported_by_most(const std::string& module) const;

 private:
  std::multimap<std::string, std::string> importers_;
  std::size_t files_ = 0;
};

}  // namespace abibot
