#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/bytes.hpp"
#include "bot/sources/git.hpp"

// The messages of a fetch in git's protocol over HTTP, versions 0 and 2. libgit2 1.5 speaks it too, but can fetch only
// whole histories. `abibot-fetch` runs this code, and its parent carries the messages.

namespace abibot {

/// Sends the body of a request, and returns the response. An empty body asks for the server's advertisement.
using GitExchange = std::function<Reader(std::string_view body)>;

/// What a server advertises.
struct GitCapabilities {
  bool version_2 = false;
  /// It can stop at a depth.
  bool shallow = false;
  /// It can leave out the files.
  bool filter = false;

  void serialize(auto& archive) { archive(version_2, shallow, filter); }
};

struct GitListing {
  GitCapabilities capabilities;
  /// With their full names, in their order. An annotated tag has the id of its commit.
  std::vector<GitRef> refs;

  void serialize(auto& archive) { archive(capabilities, refs); }
};

/// The refs whose full names start with one of `prefixes`.
GitListing list_git_refs(const GitExchange& exchange, const std::vector<std::string>& prefixes);

struct PackRequest {
  static constexpr std::int32_t kWholeHistory = std::numeric_limits<std::int32_t>::max();

  GitCapabilities capabilities;
  std::vector<std::string> commits;
  /// The generations of commits to send, with `commits` as the first.
  std::int32_t depth = 1;
  /// Whether the commits' files are needed. A server that cannot filter sends them anyway.
  bool files = true;
  /// Commits whose files the client has, against which the server makes its deltas. Their parents may be absent.
  std::vector<std::string> held;

  void serialize(auto& archive) { archive(capabilities, commits, depth, files, held); }
};

/// Sends the pack to `sink`. Throws an `absent` Error if the server lacks a commit, and else an `unavailable` one.
void receive_git_pack(const GitExchange& exchange, const PackRequest& request, const Sink& sink);

}  // namespace abibot
