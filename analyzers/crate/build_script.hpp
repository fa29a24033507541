#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "abibot/binding.hpp"
#include "analyzers/crate/rust_cfg.hpp"

namespace abibot {

/// A string within bindgen's `header(…)`.
struct BindgenHeader {
  std::string name;
  Location location;
  Compiled compiled = Compiled::always;
};

/// A release of a library without which the script fails.
struct ReleaseDemand {
  /// The library's name for pkg-config, or the name of the constant that holds the release.
  std::string library;
  std::string version;
  /// Else it is the least.
  bool exact = false;
  Location location;
  /// An environment variable that turns the check off; may be empty.
  std::string bypass;
  /// In place of `version`: the only series that it knows, such as `1.2`.
  std::vector<std::string> series;
  /// In place of `version`: the numbers of the first release that is too new.
  std::vector<std::uint64_t> too_new;
};

/// What the text of a build script gives away of how it calls the compiler. Branches that this build cannot take are
/// left out.
struct BuildScript {
  /// Every string in it. Those that name a file or folder of the crate are its sources and include folders.
  std::vector<std::string> strings;
  /// `NAME` or `NAME=VALUE`, for the macros that it defines outside any branch that may not be taken.
  std::vector<std::string> defines;
  /// The first of each that it names; empty if there is none.
  std::string c_standard;
  std::string cpp_standard;
  /// The sources that it only preprocesses, to read the SDK's macros.
  std::vector<std::string> preprocessed;
  std::vector<BindgenHeader> headers;
  std::vector<ReleaseDemand> demands;
  /// For the crate's own code.
  Configuration configuration;
};

/// `settings.features` has to hold all features that are on.
BuildScript read_build_script(const FileTree& files, const BindingSettings& settings = {});

/// Whether an environment variable is a user's way to tell a build script which release to assume.
bool overrides_release(std::string_view variable);

/// The environment variables on which the reading of this file of a build script may depend. Builds that differ only in
/// others share one analysis.
std::set<std::string> deciding_variables(std::string_view source);

/// The numbers that a release starts with: 2, 9 and 1 of `v2.9.1+cu130`.
std::vector<std::uint64_t> release_numbers(std::string_view version);

}  // namespace abibot
