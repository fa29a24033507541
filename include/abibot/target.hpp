#pragma once

#include <optional>
#include <string>
#include <vector>

#include "abibot/build.hpp"
#include "abibot/cargo.hpp"
#include "abibot/pin.hpp"
#include "abibot/recipe.hpp"

namespace abibot {

/// One thing that ships.
struct Target {
  /// `group/variant`, or the path of the file or project that defines it.
  std::string name;
  std::string group;
  std::string variant;
  /// `12.9`, or only a major version; empty if the target has no CUDA or does not say.
  std::string cuda;
  /// `3.12`; empty if the repository does not say, and then the image's Python counts, else 3.12.
  std::string python;
  /// `x86_64` or `aarch64`.
  std::string platform = "x86_64";
  std::optional<Pin> image;
  /// The SDK, crate and wheel pins that apply, with the lock entries that cover them.
  std::vector<Pin> pins;
  /// The LD_LIBRARY_PATH that the project's Dockerfile sets, in which `$LD_LIBRARY_PATH` stands for the image's.
  std::vector<std::string> library_path;
  /// Set if the project's Dockerfile runs ldconfig: the folders that it adds to those of the image's ld.so.conf.
  std::optional<std::vector<std::string>> ldconfig;
  /// `file` is set for every target; the rest only for a Dockerfile.
  Build build;
  Recipe recipe;
  /// The reference that FROM names, if the project builds that image too. The recipe then starts with that build's
  /// steps, and `image` is that build's base.
  std::string built_on;
  CargoUse cargo;
  /// The archives that the recipe downloads, as SDK pins. One that is the SDK of a catalogue entry is in `pins` too.
  std::vector<Pin> archives;

  bool operator==(const Target&) const = default;
  void serialize(auto& archive) {
    archive(name, group, variant, cuda, python, platform, image, pins, library_path, ldconfig, build, recipe, built_on,
            cargo, archives);
  }

  /// `12`; empty without CUDA.
  std::string cuda_major() const { return cuda.substr(0, cuda.find('.')); }
};

}  // namespace abibot
