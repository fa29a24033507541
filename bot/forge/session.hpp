#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>

#include "bot/forge/account.hpp"
#include "bot/forge/standing.hpp"

namespace abibot {

/// What the copies of a ForgeAccount share.
struct ForgeSession {
  explicit ForgeSession(int inherited_standing) : standing(inherited_standing) {}

  ForgeOptions options;
  /// Where the forge's pages and git repositories are.
  std::string web_url;
  std::chrono::milliseconds write_gap{0};
  SharedStanding standing;

  /// Guards `tokens`.
  mutable std::mutex mutex;
  /// The installation tokens that this process has used, by installation and repository.
  std::map<std::string, std::string> tokens;

  std::string conceal(std::string text) const;
};

}  // namespace abibot
