#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bot/environment/built_crates.hpp"
#include "bot/environment/environment.hpp"
#include "bot/environment/readers.hpp"

namespace abibot {

/// The wheel of a library that a target runs.
struct RunWheel {
  Installed installed;
  /// The installed version, or the newest that the requirement allows among the library's tags.
  std::string version;
  std::string evidence;
  /// The headers of its release. Only looked up if the target has an SDK to hold against them.
  std::optional<Sdk> sdk;
};

/// One library as one target uses it: the SDK that it builds against, the crates that wrap it, the wheel that it runs.
struct Stack {
  const Library* library = nullptr;
  std::string target;
  /// A ref or an archive. Without one, the crates are held to the headers in a wheel or an image.
  std::optional<Pin> sdk_pin;
  /// The pin of that wheel or image.
  std::optional<Pin> package_pin;
  /// The target's requirements and lock entries of the library's crates.
  std::vector<Pin> crate_pins;
  /// A part that could not be fetched is missing here, and is in `unchecked`.
  std::optional<Sdk> sdk;
  std::vector<BuiltCrate> crates;
  std::optional<RunWheel> wheel;
  std::vector<Unchecked> unchecked;
  /// The requirements of the crates that could not be fetched.
  std::vector<std::string> unfetched_crates;
};

/// Resolves a target's pins of one library. Never throws.
Stack stack_of(const Readers& readers, const Library& library, const Environment& environment);

/// Null if the target does not build against the library.
const Pin* sdk_pin_of(const Target& target, const Library& library);

}  // namespace abibot
