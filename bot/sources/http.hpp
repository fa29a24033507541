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
};

/// Told how far a download is. `total` is 0 if it is unknown.
using Progress = std::function<void(const std::string& what, std::uint64_t done, std::uint64_t total)>;

/// A question about a host, which is spelled as by `Url::authority`. It must be safe for several threads.
using HostTest = std::function<bool(const std::string& host)>;

struct HttpPolicy {
  bool offline = false;
  /// Patterns for `host_matches`: the hosts that may be contacted, whatever their addresses.
  std::vector<std::string> hosts;
  std::vector<Login> logins;
  /// Once it is requested, every transfer fails at once.
  std::stop_token stop;
  Progress progress;
  /// The further hosts that may be contacted by HTTPS at a public address. If it is set, so may those to which an
  /// allowed host redirects.
  HostTest admits;
  /// A response that asks for a longer wait is returned and not repeated.
  std::chrono::seconds longest_wait{30};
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
  std::chrono::seconds timeout{30};
  /// It may be repeated although it is no GET or HEAD.
  bool idempotent = false;
  /// The server may compress the body. Not for a file that is compressed already, which some servers would then label
  /// as encoded.
  bool compressed = true;
  /// It is one of many small ones, and its receiver never waits. Its first try then shares a thread with the others,
  /// and over HTTP/2 a connection.
  bool multiplexed = false;
};

struct HttpResponse {
  /// Where the body lies in the file. What the server does not say is `kToEnd` or nothing.
  struct Part {
    ByteRange range;
    std::optional<std::uint64_t> file_size;
  };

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
  /// Throws an `unavailable` Error if a 206 does not say.
  Part part() const;
  std::optional<std::chrono::seconds> retry_after() const;
  /// For a status that is not ok: an Error that names the URL and the cause. It is `absent` for 404 and 410, `refused`
  /// if a login is lacking, and else `unavailable`.
  Error error() const;
};

/// Takes an ok response as it arrives. What its functions throw ends the transfer and is thrown on.
struct HttpReceiver {
  Sink sink;
  /// Sees the status and the headers before the body.
  std::function<void(const HttpResponse&)> start;
  /// Drops all that was received, because the transfer broke and begins anew. Without it, a broken GET is resumed by a
  /// range, and `sink` gets each byte once.
  std::function<void()> restart;
};

/// All outbound HTTP, under one policy. A request that can safely be repeated gets four tries, with growing pauses or
/// the one that `Retry-After` asks for. A server that keeps failing is given up for as long as the Http lives.
///
/// Safe for several threads. Copies share their connections and what they know of servers.
class Http {
 public:
  explicit Http(HttpPolicy policy);

  /// Returns the last status that the server gave. Throws an `unavailable` Error if it gave none, and as
  /// `require_allowed` does.
  HttpResponse send(const HttpRequest& request) const;
  /// Like `send`, but the body of an ok response goes to `receiver`, without a limit.
  HttpResponse stream(HttpRequest request, const HttpReceiver& receiver) const;

  /// Throws an `offline` or `refused` Error that says why, unless the URL may be contacted.
  void require_allowed(const std::string& url) const;
  /// An allowed source links to the URL, so its host is treated like that of a redirect.
  void vouch_for(const std::string& url) const;
  Http without_logins() const;
  /// Null if the policy has none for the URL's host.
  const Login* login_for(const std::string& url) const;
  const HttpPolicy& policy() const { return policy_; }

 private:
  struct Shared;

  HttpResponse follow_redirects(const HttpRequest& request, const HttpReceiver& receiver, std::size_t failures) const;

  HttpPolicy policy_;
  std::shared_ptr<Shared> shared_;
};

/// "the operator can give a login with" and the line of configuration, for the URL's host.
std::string how_to_log_in(const std::string& url);

/// Throws a `refused` Error if a body that should be data starts as a web page does.
void refuse_sign_in_page(const std::string& url, std::string_view body);

/// Sleeps, or throws an `unavailable` Error as soon as `stop` is requested.
void pause_until(std::chrono::steady_clock::time_point time, const std::stop_token& stop);

}  // namespace abibot
