#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "abibot/target.hpp"
#include "abibot/unchecked.hpp"
#include "analyzers/image/image.hpp"
#include "bot/sources/oci/image_source.hpp"

namespace abibot {

enum class Layers { download, cached_only };

/// What a target's image holds before the project installs anything.
struct Runtime {
  enum class State {
    none,     ///< The target has no image, or nothing in it bears on the work.
    read,     ///< From the image's layers.
    stated,   ///< From the configuration, because the image is out of reach. Only `versions` is known.
    pending,  ///< Its layers are not in the cache yet, and the caller did not want to wait.
    missing,  ///< Its repository answered, and has no such tag.
    unread,
  };

  State state = State::none;
  /// As `docker run` takes it.
  std::string reference;
  /// Why it was not read.
  std::optional<Unchecked> gap;
  /// For a finding's evidence, if it is read or stated: a sentence with the digest, or that says "stated, not read".
  std::string evidence;
  /// The version of each preinstalled distribution, by its normalised name.
  std::map<std::string, std::string> versions;
  /// Null unless it is read. It has the Packages, the loader's paths, and the Python and CUDA versions.
  std::shared_ptr<const Image> image;
  /// How it was read, which holds for the images of the build's other stages too.
  Layers layers = Layers::download;

  /// Whether `versions` can be relied on. Otherwise the declared requirements stand in for the image's contents.
  bool known() const { return state == State::read || state == State::stated; }
  /// There is an image, and its files were not seen.
  bool hidden() const { return state != State::none && state != State::read; }
};

/// The target's CUDA version, else that of its image; and its major version. Empty if neither has one.
std::string cuda_of(const Target& target, const Runtime& runtime);
std::string cuda_major_of(const Target& target, const Runtime& runtime);

/// The reference of the target's base image, with any unknown value as it is written; empty if it has none.
std::string base_reference(const Target& target);

/// Never throws for an image that is out of reach or broken.
Runtime read_runtime(const ImageSource& images, const Target& target, Layers layers = Layers::download);

/// What the steps of a build inherit from the image.
BaseImage base_image_of(const Image& image);

}  // namespace abibot
