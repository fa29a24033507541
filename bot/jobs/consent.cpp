#include "bot/jobs/consent.hpp"

#include "analyzers/base/text/lists.hpp"
#include "bot/jobs/record.hpp"

namespace abibot {
namespace {

/// The longest name that DNS has, with a port.
constexpr std::size_t kLongestHost = 259;

}  // namespace

Consent::Consent(std::vector<std::string> hosts, bool given_now) : given_now_(given_now) {
  state_->hosts = std::move(hosts);
}

bool Consent::operator()(const std::string& host) const {
  const std::lock_guard lock(state_->mutex);
  if (given_now_ && state_->hosts.size() < kConsentLimit && host.size() <= kLongestHost) add_once(state_->hosts, host);
  return has(state_->hosts, host);
}

std::vector<std::string> Consent::hosts() const {
  const std::lock_guard lock(state_->mutex);
  return state_->hosts;
}

}  // namespace abibot
