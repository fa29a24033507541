#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "analyzers/base/system/files.hpp"

namespace abibot {

/// What abibot has learnt of its account on a forge. All of it can be learnt again.
struct ForgeStanding {
  struct Allowance {
    std::chrono::steady_clock::time_point limited_until;
    std::chrono::steady_clock::time_point next_write;
    /// Rate limits in a row that did not say how long they last.
    int strikes = 0;

    void serialize(auto& archive) { archive(limited_until, next_write, strikes); }
  };
  struct InstallationToken {
    std::string token;
    /// In seconds since 1970.
    std::int64_t expires = 0;

    void serialize(auto& archive) { archive(token, expires); }
  };

  /// By Caller::name.
  std::map<std::string, Allowance> allowances;
  /// By installation and repository.
  std::map<std::string, InstallationToken> tokens;
  std::map<std::string, std::int64_t> installations;
  std::optional<std::string> login;

  void serialize(auto& archive) { archive(allowances, tokens, installations, login); }
};

/// A ForgeStanding in a file in memory, so that the service's job processes obey one rate limit and share tokens.
/// Safe for several threads. A process that dies while it holds the lock releases it.
class SharedStanding {
 public:
  /// Takes over the `descriptor()` that another process passed on, or with -1 starts anew.
  explicit SharedStanding(int inherited);

  /// No other thread or process has the standing while `change` runs.
  void update(const std::function<void(ForgeStanding&)>& change);
  ForgeStanding read();
  int descriptor() const { return file_.get(); }

 private:
  Descriptor file_;
  /// The file's lock belongs to the process, and so does not keep its threads apart.
  std::mutex mutex_;
};

}  // namespace abibot
