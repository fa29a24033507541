#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/file_tree.hpp"
#include "abibot/header_changes.hpp"
#include "abibot/headers.hpp"
#include "abibot/location.hpp"
#include "abibot/report.hpp"

namespace abibot {

struct BindingError {
  /// What is at fault.
  enum class About { source, function, variable, record, release };

  /// A path in the crate, or in the SDK for an error that its headers cause.
  Location location;
  /// Report prose.
  std::string message;
  About about = About::source;

  bool operator==(const BindingError&) const = default;
  void serialize(auto& archive) { archive(location, message, about); }
};

/// What a binding takes from an SDK, itself or through the inline functions and templates that it calls.
/// Names are those of `Declared::name`.
struct BindingUses {
  /// Functions, variables, types, fields, enumerators, aliases and macros, each under its `entity` too.
  std::set<std::string> entities;
  /// The mangled names that the SDK's library has to define.
  std::set<std::string> symbols;
  /// Those of them that the headers do not declare, or that only some configurations of the crate use.
  std::set<std::string> doubtful_symbols;
  /// The mangled names of the other functions: those compiled into the binding or called through a vtable.
  std::set<std::string> unlinked;
  /// The classes whose vtables it calls through, emits or extends.
  std::set<std::string> vtables;
  /// The records whose size or offsets are compiled into it.
  std::set<std::string> layouts;

  void serialize(auto& archive) { archive(entities, symbols, doubtful_symbols, unlinked, vtables, layouts); }
};

/// A binary break between the copy of a header that a crate carries and the SDK's own.
struct VendoredChange {
  std::string entity;
  /// The copy's path in the crate.
  std::string header;
  /// As in Change.
  std::string summary;
  std::string effect;
  /// The crate's own code or declarations use it.
  bool used = false;

  void serialize(auto& archive) { archive(entity, header, summary, effect, used); }
};

/// How one crate fares against one SDK.
struct Binding {
  /// The crate's files that were compiled, or read for their `extern` blocks.
  std::vector<std::string> sources;
  std::size_t error_count = 0;
  /// The first `kBindingErrorLimit` compile errors.
  std::vector<BindingError> errors;
  /// Rust declarations of functions and structs that the SDK lacks or declares otherwise, so that the crate fails to
  /// link or misbehaves; and first, any demand for another release of the SDK.
  std::vector<BindingError> mismatches;
  /// Those that are used come first.
  std::vector<VendoredChange> vendored;
  BindingUses uses;
  /// The crate carries the library's own sources. Only what its binding uses was held to the SDK.
  bool bundles_library = false;
  /// `what` and the subject's name are a path in the crate, or empty if it is the whole crate. Errors that a missing
  /// third-party header may have caused are named here and not counted.
  std::vector<Unchecked> unchecked;
  /// The one release of the SDK that the build script takes, if it refuses this one.
  std::string demanded_release;

  void serialize(auto& archive) {
    archive(sources, error_count, errors, mismatches, vendored, uses, bundles_library, unchecked, demanded_release);
  }
};

/// What a build tells a crate beside the SDK's headers.
struct BindingSettings {
  /// The features that its dependents ask for, with `default` unless all turn that off. The crate's Cargo.toml gives
  /// those that follow from them. Without a value, any feature may be on.
  std::optional<std::set<std::string>> features;
  /// The SDK's release, such as `2.9.1+cu130`; empty if it is not known.
  std::string sdk_version;
  /// The names of the environment variables that the build sets, of which one may turn off a check of that release.
  std::set<std::string> variables;
  /// Further features that only some builds ask for. A fault behind one is unchecked.
  std::set<std::string> possible_features;

  void serialize(auto& archive) { archive(features, sdk_version, variables, possible_features); }
};

/// Part of every cache key of a Binding, beside `kHeaderReaderVersion`. Raise it whenever the analyzer changes.
inline constexpr int kBindingVersion = 9;
inline constexpr std::size_t kBindingErrorLimit = 100;

/// Whether the analyzer reads a crate's file. The others may be left out of its input.
bool is_binding_source(std::string_view path);

/// Compiles the crate's C and C++ sources against the SDK's tree with Clang, in a child process, and holds its Rust
/// declarations and its copies of headers to the SDK. Paths in `crate` start at the folder of its Cargo.toml. The build
/// script is only read as text. Throws Error if the child dies.
Binding analyze_binding(const FileTree& crate, const HeaderSource& sdk, const HeaderOptions& options,
                        const BindingSettings& settings = {});

/// Whether a change bears on what a binding uses, given that the binding was analysed against the change's old side.
bool touches(const Change& change, const BindingUses& uses);

}  // namespace abibot
