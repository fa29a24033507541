#pragma once

#include <set>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "abibot/report.hpp"
#include "analyzers/wheel/link_map.hpp"
#include "analyzers/wheel/python_imports.hpp"

namespace abibot {

/// A reason for the loader to refuse. Its views point into the facts of `object`.
struct Fault {
  /// `missing_library`, `missing_version`, `missing_symbol` or `executable_stack`.
  Rule rule = Rule::missing_library;
  const Loaded* object = nullptr;
  /// For a symbol, empty unless it names a version.
  std::string_view library;
  std::string_view version;
  std::string_view symbol;
};

/// Checks version nodes and binds symbols as the loader does with RTLD_NOW.
class FaultFinder {
 public:
  explicit FaultFinder(PythonImports& imports) : imports_(imports) {}

  /// The faults of every object in the map, without the symbols that a missing or unreadable library or a missing
  /// version accounts for. `python` says that an interpreter loads it.
  std::vector<Fault> find(const LinkMap& map, bool python);

 private:
  std::vector<const ElfSymbol*> unbound(const LinkMap& map, const Loaded& object);
  bool comes_with_system(std::string_view symbol, bool python);

  PythonImports& imports_;
  /// For each import, the file that last defined it. Modules share most of their libraries.
  std::unordered_map<const Binary*, std::vector<const Binary*>> definers_;
  /// Of the map in hand: its files, and the libraries that it takes as present.
  std::unordered_set<const Binary*> mapped_;
  std::set<std::string_view> assumed_;
};

}  // namespace abibot
