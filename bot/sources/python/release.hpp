#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "abibot/error.hpp"
#include "bot/sources/python/wheel_name.hpp"
#include "bot/version/python_version.hpp"
#include "bot/version/specifier.hpp"

namespace abibot {

/// A file that an index, a page or a folder offers.
struct ReleaseFile {
  std::string filename;
  /// A URL without a fragment, or a local path that the operator or the user named.
  std::string address;
  /// Its digest is one of these, each as `sha256:HEX`. Empty if neither its source nor a pin declares one.
  std::vector<std::string> hashes;
  /// 0 if the source does not say.
  std::uint64_t size = 0;
  std::string requires_python;
  /// The reason, which may be empty, if the file is yanked.
  std::optional<std::string> yanked;
  /// ISO 8601; empty if the source does not say.
  std::string uploaded;
  /// Set if `address` + `.metadata` exists: its SHA-256, or empty.
  std::optional<std::string> metadata;

  bool operator==(const ReleaseFile&) const = default;
  void serialize(auto& archive) {
    archive(filename, address, hashes, size, requires_python, yanked, uploaded, metadata);
  }
};

/// One version of a distribution, with the file that pip would take.
struct Release {
  PythonVersion version;
  ReleaseFile file;
  /// Releases with a lower one are tried first, whatever their versions.
  std::size_t priority = 0;

  /// Otherwise it is a source distribution, which abibot never builds.
  bool is_wheel() const { return file.filename.ends_with(".whl"); }
};

struct SourceFailure {
  /// The index, page or folder, fit to show.
  std::string source;
  /// The cause alone, which is the same for every distribution that it affects.
  std::string reason;
  Error::Kind kind = Error::Kind::unavailable;

  std::string what() const { return source + ": " + reason; }
};

struct ReleaseList {
  /// Those that the interpreter can install, newest first, with yanked ones and pre-releases.
  std::vector<Release> releases;
  /// The sources that answered, fit to show.
  std::vector<std::string> looked_in;
  /// One for each source that did not. The list may then lack releases.
  std::vector<SourceFailure> failures;
  /// The versions that have files, but none for the interpreter.
  std::vector<PythonVersion> for_others;

  /// The kind of the failure that is most worth another try; `absent` if every source answered.
  Error::Kind failure_kind() const;
};

/// The version of a wheel or source archive of `name`; nothing for any other file.
std::optional<PythonVersion> version_of_file(const std::string& filename, const std::string& name);

/// The releases of `name` among `files`. Of one version's files, one whose digest is among `hashes` is preferred.
ReleaseList releases_among(const std::vector<ReleaseFile>& files, const std::string& name,
                           const Interpreter& interpreter, const std::vector<std::string>& hashes = {});

/// The releases that pip would try for the specifier, best first. A pre-release counts if `pre` is set, the specifier
/// names one or nothing else matches; a yanked one only for an exact version.
std::vector<Release> allowed_releases(const std::vector<Release>& releases, const Specifier& specifier,
                                      bool pre = false);

/// Why `list` has no release for the specifier, and where abibot looked.
std::string why_no_release(const ReleaseList& list, const Specifier& specifier, const Interpreter& interpreter);

}  // namespace abibot
