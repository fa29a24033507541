#pragma once

#include <map>
#include <string>
#include <vector>

#include "abibot/location.hpp"

namespace abibot {

/// The value of a build argument, and where it is written. The column is 0 if no edit there could change it.
struct BuildArgument {
  std::string value;
  Location location;
  /// The build passes a value that cannot be known, such as a secret. `value` is then the expression.
  bool unknown = false;

  bool operator==(const BuildArgument&) const = default;
  void serialize(auto& archive) { archive(value, location, unknown); }
};

/// One way in which a Dockerfile is built, as a workflow, a bake file, a script or the configuration states it.
struct Build {
  /// From the repository's root, as is the context folder.
  std::string file;
  std::string context;
  /// Empty for the last one.
  std::string stage;
  std::map<std::string, BuildArgument> args;
  /// `x86_64` or `aarch64`.
  std::string platform = "x86_64";
  /// The references that the result gets, as far as they are known. Another build may name one as its base.
  std::vector<std::string> tags;
  /// The result is pushed to a registry.
  bool published = false;
  /// Where it is stated; empty for a Dockerfile that nothing is seen to build.
  Location location;

  bool operator==(const Build&) const = default;
  void serialize(auto& archive) { archive(file, context, stage, args, platform, tags, published, location); }
};

}  // namespace abibot
