#pragma once

#include <map>
#include <memory>
#include <string>

#include "abibot/report.hpp"
#include "abibot/target.hpp"
#include "analyzers/image/image.hpp"
#include "bot/sources/oci/image_source.hpp"

namespace abibot {

/// What a target's image holds before the project installs anything.
struct Runtime {
  enum class State {
    none,     ///< The target has no image, or nothing in it bears on the work.
    read,     ///< From the image's layers.
    stated,   ///< From the configuration, because the image is out of reach. Only `versions` is known.
    pending,  ///< Its layers are not in the cache yet, and the caller did not want to wait.
    unread,
  };

  State state = State::none;
  /// As `docker run` takes it.
  std::string reference;
  /// Why it was not read.
  std::string reason;
  /// For a finding's evidence, if it is read or stated: a sentence with the digest, or that says "stated, not read".
  std::string evidence;
  /// The version of each preinstalled distribution, by its normalised name.
  std::map<std::string, std::string> versions;
  /// Null unless it is read. It has the Packages, the loader's paths, and the Python and CUDA versions.
  std::shared_ptr<const Image> image;

  /// Whether `versions` can be relied on. Otherwise the declared requirements stand in for the image's contents.
  bool known() const { return state == State::read || state == State::stated; }
};

/// The target's CUDA version, else that of its image; and its major version. Empty if neither has one.
std::string cuda_of(const Target& target, const Runtime& runtime);
std::string cuda_major_of(const Target& target, const Runtime& runtime);

enum class Layers { download, cached_only };

/// Never throws for an image that is out of reach or broken: `check_runtime` lists that as unchecked.
Runtime read_runtime(const ImageSource& images, const Target& target, Layers layers = Layers::download);

}  // namespace abibot
