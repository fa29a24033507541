#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "abibot/bytes.hpp"
#include "abibot/error.hpp"

namespace abibot {

/// A secret for one host.
struct Login {
  /// A pattern for `host_matches`.
  std::string host;
  /// Empty for a bearer token.
  std::string username;
  std::string secret;

  /// The value of an Authorization header.
  std::string authorization() const;
  void serialize(auto& archive) { archive(host, username, secret); }
};

/// Told how far a download is. `total` is 0 if it is unknown.
using Progress = std::function<void(const std::string& what, std::uint64_t done, std::uint64_t total)>;

struct HttpPolicy {
  bool offline = false;
  /// Patterns for `host_matches`. They hold after redirects too.
  std::vector<std::string> hosts;
  std::vector<Login> logins;
  /// Once it is requested, every transfer fails at once.
  std::stop_token stop;
  Progress progress;
};

struct HttpRequest {
  std::string url;
  std::string method = "GET";
  /// Each as `Name: value`.
  std::vector<std::string> headers;
  /// Sent to the origin of `url` alone, in place of the policy's login.
  std::string authorization;
  std::string body;
  std::optional<ByteRange> range;
  /// The most bytes that `send` takes.
  std::uint64_t limit = std::uint64_t{64} << 20;
  /// How long the server may stay silent or nearly so.
  std::chrono::seconds patience{30};
};

struct HttpResponse {
  int status = 0;
  /// After redirects.
  std::string url;
  /// Names are in lower case. Repeated headers are joined by commas.
  std::map<std::string, std::string> headers;
  std::string body;

  bool ok() const { return status >= 200 && status < 300; }
  std::string header(const std::string& name) const;
  /// The URL of the Link header's `next`; empty if it has none.
  std::string next_page() const;
  /// For a status that is not ok: an Error that names the URL and the cause, `absent` for 404, 410 and 451.
  Error error() const;
};

/// All outbound HTTP. Safe for several threads, and keeps connections open between requests.
class Http {
 public:
  explicit Http(HttpPolicy policy);

  /// Returns whatever status the server gives. Throws an `unavailable` Error if it gives none.
  HttpResponse send(const HttpRequest& request) const;
  /// Like `send`, but the body of an ok response goes to `sink`, without a limit. `start` sees its status and headers
  /// first. What either throws ends the transfer and is thrown on.
  HttpResponse stream(const HttpRequest& request, const Sink& sink,
                      const std::function<void(const HttpResponse&)>& start = {}) const;

  /// Throws an `unavailable` Error that says why, unless the URL may be contacted.
  void require_allowed(const std::string& url) const;
  /// Null if the policy has none for the URL's host.
  const Login* login_for(const std::string& url) const;
  const HttpPolicy& policy() const { return policy_; }

 private:
  struct Pool;
  HttpPolicy policy_;
  std::shared_ptr<Pool> pool_;
};

}  // namespace abibot
