#pragma once

#include <memory>
#include <string>
#include <vector>

#include "abibot/package.hpp"

namespace abibot {

/// What one binary of a consumer takes from one library of a provider.
struct Linkage {
  std::string object;
  /// As the binary names it.
  std::string library;
  std::shared_ptr<const ElfFacts> facts;
  /// The imports that the library defines, less the `superseded` ones.
  std::vector<std::string> imports;
  /// How many it serves under an older symbol version, which it keeps for binaries built against the older types.
  std::size_t superseded = 0;
  /// Those of `imports` that a program copies into itself.
  std::vector<std::string> copied;
};

/// One for each binary and each library of the provider that it takes a symbol from, the compiler's runtimes aside.
/// A file that cannot be read is passed over, since the loader check names it.
std::vector<Linkage> linkages(const Package& consumer, const Package& provider);

}  // namespace abibot
