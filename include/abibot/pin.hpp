#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "abibot/location.hpp"

namespace abibot {

enum class PinKind { sdk, crate, wheel, image };

enum class PinRole {
  requirement,  ///< Asks for the package.
  constraint,   ///< Limits the version if something else asks for the package.
  lock,         ///< The version that a lock file records.
  patch,        ///< Replaces where the package comes from, as Cargo's `[patch]` does.
};

/// How an installer chooses among several indexes that have a project.
enum class IndexStrategy {
  best_match,   ///< The best file of all, as pip and uv's `unsafe-best-match` do.
  first_index,  ///< Only the first index that has the project, extra indexes first, as uv does.
  first_match,  ///< The first index that has a matching release, as uv's `unsafe-first-match` does.
};

/// Where an installer looks for Python packages. Empty fields mean the configured sources.
struct IndexOptions {
  std::string index_url;
  std::vector<std::string> extra_index_urls;
  std::vector<std::string> find_links;
  bool no_index = false;
  bool pre = false;
  IndexStrategy strategy = IndexStrategy::best_match;
  /// uv's `--torch-backend`, such as `cu130`.
  std::string torch_backend;
  /// Later uploads are hidden: a day or a time in ISO 8601.
  std::string exclude_newer;
  /// Normalised names, or `:all:`.
  std::vector<std::string> only_binary;
  std::vector<std::string> no_binary;
  bool prefer_binary = false;

  auto operator<=>(const IndexOptions&) const = default;
  void serialize(auto& archive) {
    archive(index_url, extra_index_urls, find_links, no_index, pre, strategy, torch_backend, exclude_newer, only_binary,
            no_binary, prefer_binary);
  }
};

/// A version constraint written in a file.
struct Pin {
  PinKind kind = PinKind::wheel;
  /// The library of an SDK ref, a crate's real name, a normalised distribution name, or an image's repository.
  std::string name;
  /// As written: a git ref, a Cargo requirement, a PEP 440 specifier or bare version, or an image's tag or digest.
  std::string text;
  /// Where `text` starts.
  Location location;
  /// The catalogue entry that it belongs to, if any.
  std::string library;
  PinRole role = PinRole::requirement;

  /// A git dependency's repository or a wheel's direct URL.
  std::string url;
  /// A git dependency's rev, tag or branch; in a lock file, the commit.
  std::string revision;
  /// A path dependency's folder, from the repository's root.
  std::string path;
  /// Accepted digests of the artifact, each as `sha256:HEX`.
  std::vector<std::string> hashes;

  std::vector<std::string> extras;
  std::string marker;
  IndexOptions index;
  bool no_deps = false;
  /// Wheels are installed in the order of their steps; those of one step are resolved together.
  int step = 0;

  auto operator<=>(const Pin&) const = default;
  void serialize(auto& archive) {
    archive(kind, name, text, location, library, role, url, revision, path, hashes, extras, marker, index, no_deps,
            step);
  }
};

std::string_view to_string(PinKind kind);
std::string_view to_string(PinRole role);

/// Whether two pins ask for the same thing, wherever they are written.
bool same_request(const Pin& a, const Pin& b);

/// An image pin as `docker run` takes it: `repository:tag` or `repository@digest`.
std::string image_reference(const Pin& image);

}  // namespace abibot
