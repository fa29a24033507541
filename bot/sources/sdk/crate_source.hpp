#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "abibot/pin.hpp"
#include "analyzers/base/system/parallel.hpp"
#include "bot/sources/sdk/cargo_registry.hpp"
#include "bot/sources/sdk/upstream.hpp"

namespace abibot {

/// One copy of a crate's sources.
struct Crate {
  std::string name;
  /// The version, the git revision, or the folder as `./sys`.
  std::string label;
  std::optional<CargoVersion> version;
  /// Names its files in cache keys.
  std::string key;
  /// A sentence on where the files come from.
  std::string evidence;
  /// Set if a git tag stands in for it because the registry is down. That may show a break, but is no reason to pass.
  std::optional<Error> outage;
  /// Set if the crate lies in a git repository, which may hold its SDK too.
  std::optional<Checkout> checkout;
  /// Where it lies there.
  std::string folder;
  /// Fetches the files that the crate analyzer reads. Throws Error.
  std::function<FileTree()> files;
};

struct CrateReleases {
  /// Newest first.
  std::vector<CrateRelease> releases;
  /// Why the library's git tags stand in for the registry; empty if they do not.
  std::string stand_in;
  /// The kind of that failure.
  Error::Kind stand_in_kind = Error::Kind::absent;
};

/// Crates from the registry, from git, or from a library's `crate_path`. Safe for several threads. Every function
/// throws an Error that names the source and the cause.
class CrateSource {
 public:
  /// `upstream` must outlive this and the Crates that it gives.
  explicit CrateSource(const Upstream& upstream) : upstream_(upstream) {}

  const CrateReleases& releases(const Library& library, const std::string& name) const;
  Crate release(const Library& library, const std::string& name, const CargoVersion& version) const;

  /// What Cargo would build for a requirement, given the other pins of that crate: a patch replaces it, a lock entry
  /// that meets it wins, and otherwise it means the newest release that it allows. `project` holds path dependencies.
  Crate resolve(const Library& library, const Pin& requirement, const std::vector<Pin>& pins,
                const Checkout& project) const;

 private:
  Crate from_git(const Library& library, const Pin& pin, const std::vector<Pin>& pins) const;

  const Upstream& upstream_;
  Memo<CrateReleases> releases_;
};

}  // namespace abibot
