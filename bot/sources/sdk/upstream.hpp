#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bot/sources/git.hpp"
#include "bot/sources/sources.hpp"
#include "bot/version/python_version.hpp"

namespace abibot {

/// One commit of a repository.
struct Checkout {
  GitRepository repository;
  std::string commit;
  /// The tag, branch or commit id by which it was found.
  std::string ref;
  bool is_branch = false;
};

/// A tag that names a release.
struct SdkRelease {
  std::string tag;
  PythonVersion version;
  std::string commit;
};

/// The git repositories of libraries: local ones, or mirrors in the cache. A remote's refs are listed at most once, and
/// a commit is fetched when it is checked out. Safe for several threads. Every function throws an Error that names the
/// repository and the cause; it is `absent` only if the repository was read and lacks the ref.
class Upstream {
 public:
  /// `sources` must outlive this.
  explicit Upstream(const Sources& sources);

  const Sources& sources() const;

  /// A tag, branch or commit id as a pin writes it. A bare version also finds the tag that the catalogue spells.
  Checkout at(const Library& library, const std::string& ref) const;
  /// The same in a repository that a pull request names, which must be an http or https URL. Empty means its HEAD.
  Checkout at_url(const std::string& url, const std::string& ref) const;

  /// Newest first, one for each version, with pre-releases.
  std::vector<SdkRelease> releases(const Library& library) const;
  /// The tag of a wheel's or crate's version. A local label or post-release that has no tag of its own is left off.
  SdkRelease release(const Library& library, const PythonVersion& version) const;
  Checkout checkout(const Library& library, const SdkRelease& release) const;
  /// The time of the release's commit, in seconds since 1970. It needs none of the files.
  std::int64_t time_of(const Library& library, const SdkRelease& release) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// The version that a tag of the library stands for; nothing for a branch or commit id.
std::optional<PythonVersion> version_of_tag(const Library& library, const std::string& tag);

/// False unless both refs name releases.
bool is_later_release(const Library& library, const std::string& ref, const std::string& than);

}  // namespace abibot
