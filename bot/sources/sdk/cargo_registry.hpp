#pragma once

#include <string>
#include <vector>

#include "abibot/file_tree.hpp"
#include "bot/sources/sources.hpp"
#include "bot/version/cargo_version.hpp"

namespace abibot {

struct CrateRelease {
  CargoVersion version;
  /// The SHA-256 of the `.crate` file, in hex. Empty where a git tag stands in for the release.
  std::string checksum;
  bool yanked = false;
  /// ISO 8601; empty if the registry does not say.
  std::string published;
  /// The manifest's `links`; nothing if the index tells nothing of the manifest.
  std::optional<std::string> links;
};

/// A crate's releases in the configured sparse index, newest first. Offline, the cache answers with the last list.
/// Throws an Error that is `absent` for an unknown crate and `unavailable` if the index does not answer.
std::vector<CrateRelease> registry_releases(const Sources& sources, const std::string& name);

/// The files of a release that the crate analyzer reads. Throws Error if the download does not match its checksum.
FileTree download_crate(const Sources& sources, const std::string& name, const CrateRelease& release);

}  // namespace abibot
