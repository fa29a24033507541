#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "bot/sources/http.hpp"
#include "bot/sources/url.hpp"

namespace abibot {

/// Decides which hosts may be contacted, and at which addresses. Safe for several threads.
///
/// A listed host is the operator's choice, wherever its name leads. Any other needs HTTPS, somebody to vouch for it and
/// a public address. That address is then the one connected to, through a proxy as well, so a name that changes its
/// meaning after the check gains nothing.
class HostGate {
 public:
  /// The addresses to connect to; none for a listed host. `referred` says that an allowed host sends us there.
  /// Throws a `refused` Error with the line of configuration that would allow it.
  std::vector<std::string> addresses(const HttpPolicy& policy, const Url& url, bool referred);

  /// From now on the host counts as referred to.
  void vouch_for(const Url& url);

 private:
  bool is_vouched_for(const Url& url);
  std::vector<std::string> look_up(const std::string& host);

  std::mutex mutex_;
  std::set<std::string> vouched_;
  std::map<std::string, std::vector<std::string>> looked_up_;
};

bool is_listed(const HttpPolicy& policy, const Url& url);

/// "the operator can allow it with" and the line of configuration.
std::string how_to_allow(const Url& url);

}  // namespace abibot
