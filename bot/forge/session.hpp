#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "bot/forge/account.hpp"

namespace abibot {

/// What the copies of a ForgeAccount share.
struct ForgeSession {
  struct Allowance {
    std::chrono::steady_clock::time_point limited_until;
    std::chrono::steady_clock::time_point next_write;
    /// Rate limits in a row that did not say how long they last.
    int strikes = 0;
  };
  struct InstallationToken {
    std::string token;
    /// In seconds since 1970.
    std::int64_t expires = 0;
  };

  ForgeOptions options;
  /// Where the forge's pages and git repositories are.
  std::string web_url;
  std::chrono::milliseconds write_gap{0};

  /// Guards the members below.
  mutable std::mutex mutex;
  /// By Caller::name.
  std::map<std::string, Allowance> allowances;
  /// By installation and repository.
  std::map<std::string, InstallationToken> tokens;
  std::map<std::string, std::int64_t> installations;
  std::optional<std::string> login;
  std::set<std::string> secrets;

  std::string conceal(std::string text) const;
};

/// The text without the secret, be that written as it is or escaped for Markdown.
std::string without_secret(std::string text, const std::string& secret);

}  // namespace abibot
