#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace abibot {

/// The public hosts that a pull request may have abibot contact, though its base does not name them. It is a HostTest.
/// Copies share the list, and threads may share a copy.
class Consent {
 public:
  /// `given_now` means that a maintainer has asked for this review, and so allows the hosts that it turns out to need.
  explicit Consent(std::vector<std::string> hosts = {}, bool given_now = false);

  bool operator()(const std::string& host) const;
  /// At most kConsentLimit.
  std::vector<std::string> hosts() const;

 private:
  struct State {
    std::mutex mutex;
    std::vector<std::string> hosts;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
  bool given_now_;
};

}  // namespace abibot
