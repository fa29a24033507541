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
/// A ref that the remote lacks is no error, so look up the commit afterwards.
GitRepository fetch_git(const Http& http, const std::filesystem::path& mirror, const std::string& url,
                        const std::vector<std::string>& refspecs);

/// What the child is asked to fetch.
struct GitFetch {
  std::string mirror;
  std::string url;
  std::vector<std::string> refspecs;
  std::vector<std::string> hosts;
  std::vector<Login> logins;

  void serialize(auto& archive) { archive(mirror, url, refspecs, hosts, logins); }
};

}  // namespace abibot
