#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "bot/sources/git.hpp"
#include "bot/sources/http.hpp"

namespace abibot {

/// Fetches refspecs or commit ids from an http or https remote into the bare repository at `mirror`, which is created
/// if need be. The policy of `http` decides on the host and the login. Fetches into one mirror take turns.
///
/// A ref that the remote lacks is no error, so look up the commit afterwards. If every refspec is a pattern, the refs
/// that the remote no longer has are removed. A repository that is not found is `refused`, since that is what forges
/// say of a private one.
GitRepository fetch_git(const Http& http, const std::filesystem::path& mirror, const std::string& url,
                        const std::vector<std::string>& refspecs);

/// Some forges serve an address without `.git` only to this.
inline constexpr const char* kGitUserAgent = "User-Agent: git/2.0 (abibot)";

/// What the child is asked to fetch. It has no network: its question to the parent is the body of a request for a pack,
/// or empty for the list of refs. Its answer is empty, or says how the mirror is damaged.
struct GitFetch {
  std::string mirror;
  std::string url;
  std::vector<std::string> refspecs;

  void serialize(auto& archive) { archive(mirror, url, refspecs); }
};

}  // namespace abibot
