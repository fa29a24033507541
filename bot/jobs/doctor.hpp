#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bot/forge/account.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

struct Diagnosis {
  enum class State { ok, unchecked, failed };

  std::string subject;
  State state = State::ok;
  /// What was seen, or what to do. It has no secrets.
  std::string detail;
};

/// Tries the configuration, the cache, the helper programs, the credentials and every source, and changes nothing on
/// the forge. `options` gets the environment's credentials. `repository` is `owner/name`, or empty to try none.
std::vector<Diagnosis> diagnose(const Settings& settings, ForgeOptions options, const std::string& repository);

std::string_view to_string(Diagnosis::State state);

}  // namespace abibot
