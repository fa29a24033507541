#include "bot/sources/http.hpp"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <random>

#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/host_gate.hpp"
#include "bot/sources/http_resumption.hpp"
#include "bot/sources/http_servers.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr int kMostRedirects = 10;
/// The pause before each repetition. Up to half as much is added at random, so that threads do not return together.
constexpr std::array kBackOff = {milliseconds(100), milliseconds(300), milliseconds(900)};
/// A repetition that got further than the one before is not counted among those.
constexpr std::size_t kMostResumptions = 20;

bool only_reads(const HttpRequest& request) {
  return request.method == "GET" || request.method == "HEAD";
}

bool may_pass(int status) {
  return status == 408 || status == 429 || (status >= 500 && status != 501 && status != 505);
}

/// S3 reads a `+` in a path as a space.
std::string with_encoded_plus(const std::string& url) {
  const auto path = std::min(url.find_first_of("/?#", url.find("://") + 3), url.size());
  const auto end = std::min(url.find_first_of("?#", path), url.size());
  return url.substr(0, path) + replace_all(url.substr(path, end - path), "+", "%2B") + url.substr(end);
}

void back_off(std::size_t failures, const std::stop_token& stop) {
  const auto pause = kBackOff.at(failures);
  pause_until(std::chrono::steady_clock::now() + pause + pause * (std::random_device()() % 50) / 100, stop);
}

void require_online(const HttpPolicy& policy) {
  if (policy.offline) throw Error("offline and not in the cache", Error::Kind::offline);
  if (policy.stop.stop_requested()) throw Error("the work was cancelled", Error::Kind::unavailable);
}

}  // namespace

struct Http::Shared {
  HostGate gate;
  HttpServers servers;
};

std::string Login::authorization() const {
  return username.empty() ? "Bearer " + secret : "Basic " + to_base64(username + ":" + secret);
}

void pause_until(std::chrono::steady_clock::time_point time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, stop, time, [] { return false; });
  if (stop.stop_requested()) throw Error("the work was cancelled", Error::Kind::unavailable);
}

Http::Http(HttpPolicy policy) : policy_(std::move(policy)), shared_(std::make_shared<Shared>()) {}

Http Http::without_logins() const {
  Http anonymous = *this;
  anonymous.policy_.logins.clear();
  return anonymous;
}

void Http::require_allowed(const std::string& url) const {
  require_online(policy_);
  shared_->gate.addresses(policy_, parse_url(url), false);
}

void Http::vouch_for(const std::string& url) const {
  shared_->gate.vouch_for(parse_url(url));
}

const Login* Http::login_for(const std::string& url) const {
  const Url parts = parse_url(url);
  // A pull request could otherwise draw a secret onto the wire in clear by writing http for https.
  const auto fits = [&](const Login& login) {
    return host_matches(login.host, parts) && (parts.scheme == "https" || login.host.ends_with(":" + parts.port));
  };
  const auto found = std::ranges::find_if(policy_.logins, fits);
  return found != policy_.logins.end() ? &*found : nullptr;
}

HttpResponse Http::follow_redirects(const HttpRequest& request, const HttpReceiver& receiver,
                                    std::size_t failures) const {
  require_online(policy_);
  const Url first = parse_url(request.url);
  HttpRequest hop = request;
  hop.url = with_encoded_plus(request.url);
  // The shared connection may be what failed.
  hop.multiplexed = request.multiplexed && failures == 0;
  for (int redirects = 0; redirects <= kMostRedirects; ++redirects) {
    const Url url = parse_url(hop.url);
    // A body can hold a secret, so it follows no redirect to a host that only the redirect names.
    const auto addresses = shared_->gate.addresses(policy_, url, redirects > 0 && only_reads(hop));
    const Login* login = login_for(hop.url);
    const bool own = !request.authorization.empty() && url.origin() == first.origin();
    hop.authorization = own ? request.authorization : login != nullptr ? login->authorization() : "";
    const auto address = addresses.empty() ? "" : addresses[failures % addresses.size()];
    auto response = shared_->servers.of(hop.url).exchange(policy_, hop, address, receiver);

    const bool moved = has(std::array{307, 308}, response.status) ||
                       (only_reads(hop) && has(std::array{301, 302, 303}, response.status));
    if (!moved || response.header("location").empty()) return response;
    const auto next = resolve_url(hop.url, response.header("location"));
    if (url.scheme == "https" && parse_url(next).scheme != "https") {
      throw Error(display_url(hop.url) + " redirects from https to http", Error::Kind::refused);
    }
    hop.url = next;
  }
  throw Error(fmt::format("{} redirects more than {} times", display_url(request.url), kMostRedirects),
              Error::Kind::limit);
}

HttpResponse Http::stream(HttpRequest request, const HttpReceiver& receiver) const {
  const bool repeatable = only_reads(request) || request.idempotent;
  Resumption joined(receiver);
  const HttpReceiver joining = joined.receiver();
  const bool resumes = request.method == "GET" && !receiver.restart;
  for (std::size_t failures = 0, resumptions = 0;;) {
    const bool last = !repeatable || failures == kBackOff.size();
    const auto position = joined.position();
    try {
      auto response = follow_redirects(request, resumes ? joining : receiver, failures);
      if (response.ok() && !joined.complete()) throw BrokenTransfer{response.url, "the response ends early"};
      HttpServer& server = shared_->servers.of(response.url);
      if (!may_pass(response.status)) {
        server.note_answer();
        return response;
      }
      const auto wait = response.retry_after().value_or(seconds(response.status == 429 ? 1 : 0));
      if (last || wait > policy_.longest_wait) {
        server.note_failed_request();
        return response;
      }
      server.note_wait(wait);
    } catch (const BrokenTransfer& broken) {
      request.range = joined.rest() ? joined.rest() : request.range;
      if (joined.position() != position && ++resumptions <= kMostResumptions) continue;
      HttpServer& server = shared_->servers.of(broken.url);
      if (broken.timed_out) server.note_timeout();
      if (last || (!resumes && !receiver.restart) || server.is_given_up()) {
        server.note_failed_request();
        throw Error(display_url(broken.url) + ": " + broken.cause, Error::Kind::unavailable);
      }
      if (receiver.restart) receiver.restart();
    }
    back_off(failures++, policy_.stop);
  }
}

HttpResponse Http::send(const HttpRequest& request) const {
  std::string body;
  const auto take = [&](std::string_view piece) {
    body += piece;
    if (body.size() > request.limit) {
      throw Error(fmt::format("{} is longer than the limit of {} bytes", display_url(request.url), request.limit),
                  Error::Kind::limit);
    }
  };
  auto response = stream(request, {.sink = take, .restart = [&] { body.clear(); }});
  if (response.ok()) response.body = std::move(body);
  return response;
}

}  // namespace abibot
