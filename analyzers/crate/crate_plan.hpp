#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/binding.hpp"
#include "abibot/headers.hpp"
#include "abibot/report.hpp"
#include "analyzers/crate/rust_declarations.hpp"

namespace abibot {

inline constexpr std::size_t kCrateSourceLimit = 200;

struct CrateUnit {
  std::string path;
  /// As `-std` takes it.
  std::string standard;
};

/// What the text of a crate's files says of how to compile it against one SDK. Paths are the crate's.
struct CratePlan {
  /// The sources, and the headers given to bindgen, that include a header of the SDK.
  std::vector<CrateUnit> sources;
  std::vector<std::string> include;
  std::vector<std::string> defines;
  /// Files that its build would generate, to be laid over the crate's.
  FileTree generated;
  /// It carries the library's own sources.
  bool bundles_library = false;
  /// Its copies of the SDK's public headers; of a bundled library, those that the binding includes.
  std::set<std::string> vendored;
  /// The crate's headers that bindgen reads. Any crate that depends on it may use what they declare.
  std::set<std::string> published;
  RustDeclarations rust;
  /// The identifiers of its own C and C++ files, and of its Rust files.
  std::set<std::string> native_words;
  std::set<std::string> rust_words;
  /// The folders just above the SDK's public headers, and the words that their names start with.
  std::set<std::string, std::less<>> sdk_folders;
  std::set<std::string, std::less<>> sdk_words;
  /// What the build script's text alone shows, as in Binding.
  std::vector<BindingError> errors;
  std::vector<BindingError> mismatches;
  std::vector<Unchecked> unchecked;
  std::string demanded_release;

  /// Whether an include, found or not, is named like the SDK's headers: `acme/gone.h` or `acme_gone.h`.
  bool is_named_like_sdk(std::string_view include) const;
};

/// What is added to the path of a Rust file to name the generated source that stands for it. The two have the same
/// lines.
inline constexpr std::string_view kStandInSuffix = ".abibot";

/// `settings.features` has to hold all features that are on.
CratePlan plan_crate(const FileTree& crate, const HeaderSource& sdk, const HeaderOptions& options,
                     const BindingSettings& settings = {});

}  // namespace abibot
