#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "bot/sources/sources.hpp"

namespace abibot {

/// One scheme of a WWW-Authenticate header. The scheme and the parameters' names are in lower case.
struct Challenge {
  std::string scheme;
  std::map<std::string, std::string> parameters;
};

/// The Bearer challenge if the header has one, else its first.
Challenge parse_challenge(std::string_view header);

/// Requests to one repository of a registry, with whatever login or token it asks for. Safe for several threads.
///
/// The registry's login goes to the registry, and to a token service only if that has the same origin, is the known one
/// of a public registry, or has the same login configured. No other host's login is ever used.
class RegistrySession {
 public:
  /// `origin` is `scheme://host[:port]`.
  RegistrySession(const Sources& sources, std::string origin, std::string repository);

  using Attempt = std::function<HttpResponse(const Http&, const HttpRequest&)>;

  /// Makes the request with `attempt`, again after logging in if need be. Returns an ok response, or throws an Error
  /// that gives the cause; for one that is `absent`, the registry "has no" `what`.
  HttpResponse request(HttpRequest request, const std::string& what, const Attempt& attempt) const;

 private:
  std::optional<Login> login_for(const std::string& url) const;
  bool trusts(const std::string& realm, const Login& login) const;
  std::string answer(const Challenge& challenge) const;
  std::string fetch_token(const Challenge& challenge, const std::optional<Login>& login) const;
  Error refusal(const HttpResponse& response, const std::string& what) const;

  const Sources& sources_;
  /// Has no logins of its own.
  Http http_;
  std::string origin_;
  std::string host_;
  std::string repository_;

  mutable std::mutex mutex_;
  mutable std::string authorization_;
  /// What to say if access is refused.
  mutable std::string denial_;
};

}  // namespace abibot
