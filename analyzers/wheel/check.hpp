#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "abibot/package.hpp"
#include "abibot/report.hpp"
#include "analyzers/wheel/system.hpp"

// In a finding, `subject` is the package that holds `object`, `related` names the other packages that bear on it, and
// `object` is a path within its package. `targets` and `location` are left to the caller. What cannot be read becomes
// an unchecked item.

namespace abibot {

/// The file names of libraries that were found before a change.
struct LostLibraries {
  std::set<std::string> removed;
  /// These are still there, off the loader's path.
  std::set<std::string> hidden;
};

struct CheckOptions {
  /// Finds the nearest provided symbol and parameter names, in a child process. Without it, symbols stay mangled.
  bool explain = true;
  /// Also applies `cuda-mismatch`, `gpu-code-missing`, `tag-mismatch` and `duplicate-library`.
  bool all_rules = true;
  /// The caller is a sandboxed task itself, so no further child is needed.
  bool sandboxed = false;
  LostLibraries lost;
};

/// Loads every binary of the consumers as glibc would. Of the providers, only the libraries that are reached are read
/// and checked. Consumers also provide for each other, and a package may be in both lists.
Report check_packages(const std::vector<Package>& consumers, const std::vector<Package>& providers,
                      const System& system, const CheckOptions& options = {});

/// A reason why `provider` cannot serve `consumer`, taken from those of its libraries that the
/// consumer names and that are at most `largest` bytes, smallest first: a version node is absent, or a function is
/// there only with another signature. Nothing means that `check_packages` has to decide.
std::optional<Finding> rule_out(const Package& consumer, const Package& provider, std::uint64_t largest = 16 << 20);

/// How `dlopen(name)` fares in a program that has no search path of its own.
struct Opened {
  /// The absolute path of the file that the loader picks; empty if it finds none.
  std::string path;
  /// The other files of that name, whether they lose or lie off the path.
  std::vector<std::string> others;
  /// `missing-library` with the folder to add, `duplicate-library` with the copy that wins, and whatever the library
  /// itself lacks. `library` is `name` in the first two.
  Report report;
};

Opened open_by_name(const std::string& name, const std::vector<Package>& packages, const System& system);

/// Those of the names that such a program finds. No file is read.
std::set<std::string> libraries_on_path(const std::set<std::string>& names, const std::vector<const Package*>& packages,
                                        const System& system);

/// A library that the loader maps for a binary.
struct LoadedLibrary {
  /// As the binary names it.
  std::string name;
  /// Absolute.
  std::string path;
  const Package* package = nullptr;
};

/// What the consumer's own DT_NEEDED entries lead to. The consumer must be one of the packages.
std::vector<LoadedLibrary> loaded_libraries(const Package& consumer, const std::vector<const Package*>& packages,
                                            const System& system);

/// `duplicate-library` for each soname matching one of the globs that different files answer to, and for each path of
/// a binary that two packages install with different contents.
Report find_duplicates(const std::vector<std::string>& sonames, const std::vector<Package>& packages,
                       const System& system);

}  // namespace abibot
