#pragma once

#include <string>
#include <vector>

#include "bot/environment/environment.hpp"
#include "bot/sources/sdk/sdk_facts.hpp"

namespace abibot {

/// A crate that a target builds and that binds a library, with the pins that ask for it or for its wrappers.
struct BuiltCrate {
  Crate crate;
  std::vector<Pin> pins;
  BindingSettings settings;
  /// It compiles or downloads its own copy of the library.
  bool brings_library = false;
};

struct BuiltCrates {
  std::vector<BuiltCrate> crates;
  /// The requirements of those that could not be fetched.
  std::vector<std::string> unfetched;
  std::vector<Unchecked> unchecked;
};

/// Follows the target's dependencies through their manifests to the crates that bind the library, and unifies the
/// features on the way as Cargo does. A version is the lock file's if that meets the requirement, and else the newest
/// that does. Never throws.
BuiltCrates built_crates(const SdkFacts& facts, const Library& library, const Environment& environment);

/// Whether the target has a requirement or a lock entry of one of the library's crates.
bool has_crates_of(const Target& target, const Library& library);

}  // namespace abibot
