#include "bot/sources/host_gate.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/system/environment.hpp"
#include "bot/sources/addresses.hpp"

namespace abibot {
namespace {

bool uses_https_proxy() {
  return !environment_variable("https_proxy").empty() || !environment_variable("HTTPS_PROXY").empty();
}

}  // namespace

bool is_listed(const HttpPolicy& policy, const Url& url) {
  return std::ranges::any_of(policy.hosts, [&](const std::string& pattern) { return host_matches(pattern, url); });
}

std::string how_to_allow(const Url& url) {
  return fmt::format("the operator can allow it with `allow_hosts: [\"{}\"]`", url.authority());
}

std::vector<std::string> HostGate::addresses(const HttpPolicy& policy, const Url& url, bool referred) {
  if (is_listed(policy, url)) return {};
  const auto refusal = [&](std::string_view cause) {
    return Error(fmt::format("{} is not an allowed host{}; {}", url.authority(), cause, how_to_allow(url)),
                 Error::Kind::refused);
  };
  if (!policy.admits) throw refusal("");
  if (url.scheme != "https") throw refusal(", and is not asked by HTTPS");
  if (!referred && !is_vouched_for(url) && !policy.admits(url.authority())) {
    throw refusal(": the base branch does not name it, so it needs a maintainer's `/abibot recheck`");
  }
  auto found = look_up(url.host);
  if (found.empty()) throw refusal(", and no public address of it is known");
  return found;
}

void HostGate::vouch_for(const Url& url) {
  const std::lock_guard lock(mutex_);
  vouched_.insert(url.authority());
}

bool HostGate::is_vouched_for(const Url& url) {
  const std::lock_guard lock(mutex_);
  return vouched_.contains(url.authority());
}

std::vector<std::string> HostGate::look_up(const std::string& host) {
  std::unique_lock lock(mutex_);
  if (const auto known = looked_up_.find(host); known != looked_up_.end()) return known->second;
  lock.unlock();
  std::vector<std::string> found;
  try {
    found = public_addresses(host);
  } catch (const Error&) {
    // Behind a proxy there may be no name server at all, and trying again would never help.
    if (!uses_https_proxy()) throw;
  }
  lock.lock();
  return looked_up_[host] = found;
}

}  // namespace abibot
