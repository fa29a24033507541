#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "bot/recipe/stage.hpp"

// Sources from outside the repository that a build fetches and compiles.

namespace abibot {

struct ForeignSource {
  /// The repository's or the archive's address, and the ref.
  std::string address;
  std::string revision;
  /// The normalised name that its Python package most likely has.
  std::string package;
  /// Nothing if the ref is unknown, or whatever the default branch holds.
  std::optional<Pin> pin;
};

/// The checkout, unpacked archive or submodule that a path lies in.
std::optional<ForeignSource> source_at(const Invocation& call, const std::string& path);

/// The checkout that an archive's address stands for, such as `…/OWNER/NAME/archive/REF.tar.gz`.
BuildArtifact archive_source(const PlacedText& url);

/// Notes the download if it is an archive with a version in its address, such as `…/libacme-linux-1.2.tgz`.
void note_archive(const BuildSession& session, BuildStage& stage, const PlacedText& url);

/// Puts a clone at the path. A branch of the repository itself is the commit that is being read.
void add_clone(BuildSession& session, Disk& disk, const std::string& path, const PlacedText& url,
               const PlacedText& revision);

/// The artifacts behind a wheel's path. Their real names are not known, so any in the same folder may be meant.
std::vector<std::size_t> wheels_at(const Invocation& call, const std::string& path);

/// Says that a build tool runs on a path. Returns whether that lies in a foreign source.
bool note_compilation(const Invocation& call, const std::string& path);

}  // namespace abibot
