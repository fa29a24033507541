#pragma once

#include <string>
#include <vector>

#include "analyzers/symbol/nearest.hpp"
#include "analyzers/wheel/file_space.hpp"

// From a symbol that is missing to the export that is nearest to it.

namespace abibot {

struct WantedSymbol {
  std::string symbol;
  /// As in SymbolQuestion.
  bool demangled = false;
  /// As in `NamePath::names`.
  std::vector<std::string> names;
  std::string version;
  /// The libraries to look in, which have been read. It must outlive the search.
  const std::vector<const Binary*>* scope = nullptr;
};

struct NearestExport {
  SymbolAnswer answer;
  /// Empty if nothing is near.
  std::string symbol;
  /// The library that exports `symbol`, or without one, the most in the wanted symbol's namespace. May be null.
  const Binary* library = nullptr;
  /// Why no name was demangled; empty unless the child failed.
  std::string problem;
};

struct NearestOptions {
  bool demangle = true;
  /// Reads the providers' headers, for the names of parameters.
  bool headers = true;
  /// As in CheckOptions.
  bool sandboxed = false;
};

WantedSymbol wanted_symbol(std::string_view symbol, std::string_view version, const std::vector<const Binary*>& scope);

/// One answer for each symbol.
std::vector<NearestExport> nearest_exports(const std::vector<WantedSymbol>& wanted, const NearestOptions& options);

/// Fills in `symbol`, `entity`, `provided`, `differences` and `library`, and returns sentences on what is there
/// instead.
std::string describe_nearest(const WantedSymbol& wanted, const NearestExport& nearest, Finding& finding);

/// The symbol as a reader knows it, as code.
std::string shown_symbol(const WantedSymbol& wanted, const NearestExport& nearest);

}  // namespace abibot
