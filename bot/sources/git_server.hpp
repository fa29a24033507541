#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/base/sandbox/sandbox.hpp"
#include "bot/sources/git_protocol.hpp"
#include "bot/sources/http.hpp"

namespace abibot {

/// One remote repository. It starts `abibot-fetch`, which has no network, and carries its requests over HTTP. Safe for
/// several threads.
class GitServer {
 public:
  GitServer(Http http, const std::string& url);

  /// The address that it was given, fit to show.
  const std::string& name() const { return name_; }
  /// Throws as `Http::require_allowed` does.
  void require_allowed() const;

  std::vector<GitRef> refs(const std::vector<std::string>& prefixes);
  /// Makes the request into the bare repository at `mirror`. Says how that is damaged; empty if the pack is stored.
  std::string fetch_pack(const std::string& mirror, PackRequest request);

 private:
  std::string run(Task task);
  void exchange(std::string_view body, const Sink& sink);
  HttpRequest request_for(std::string_view body) const;

  const Http http_;
  const std::string name_;
  mutable std::mutex mutex_;
  /// After redirects.
  std::string url_;
  std::optional<GitCapabilities> capabilities_;
};

/// The path below a repository's address at which its server says what it has.
inline constexpr std::string_view kGitAdvertisement = "/info/refs?service=git-upload-pack";

/// Some forges serve an address without `.git` only to this.
inline constexpr const char* kGitUserAgent = "User-Agent: git/2.0 (abibot)";

/// What the task `git_pack` of `abibot-fetch` is given.
struct PackTask {
  std::string mirror;
  PackRequest request;

  void serialize(auto& archive) { archive(mirror, request); }
};

}  // namespace abibot
