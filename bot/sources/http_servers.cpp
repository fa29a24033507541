#include "bot/sources/http_servers.hpp"

#include <algorithm>

#include "bot/sources/http_multiplexer.hpp"
#include "bot/sources/url.hpp"

namespace abibot {

HttpResponse HttpServer::exchange(const HttpPolicy& policy, const HttpRequest& request, const std::string& address,
                                  const HttpReceiver& receiver) {
  const Slots::Turn turn(request.multiplexed ? streams_ : connections_);
  std::unique_lock lock(mutex_);
  if (strikes_ >= kMostStrikes) {
    throw Error(display_url(request.url) + ": not asked, since the server keeps failing", Error::Kind::unavailable);
  }
  const bool reuses = !request.multiplexed && !idle_.empty();
  auto connection = reuses ? std::move(idle_.back()) : HttpConnection();
  if (reuses) idle_.pop_back();
  if (request.multiplexed && !multiplexer_) multiplexer_ = std::make_shared<HttpMultiplexer>();
  const auto not_before = not_before_;
  lock.unlock();

  pause_until(not_before, policy.stop);
  if (request.multiplexed) return connection.exchange(policy, request, address, receiver, multiplexer_.get());
  auto response = connection.exchange(policy, request, address, receiver, nullptr);
  lock.lock();
  idle_.push_back(std::move(connection));
  return response;
}

void HttpServer::note_timeout() {
  const std::lock_guard lock(mutex_);
  strikes_ += kStrikesOfTimeout;
}

void HttpServer::note_failed_request() {
  const std::lock_guard lock(mutex_);
  ++strikes_;
}

void HttpServer::note_answer() {
  const std::lock_guard lock(mutex_);
  if (strikes_ < kMostStrikes) strikes_ = 0;
}

bool HttpServer::is_given_up() {
  const std::lock_guard lock(mutex_);
  return strikes_ >= kMostStrikes;
}

void HttpServer::note_wait(std::chrono::seconds wait) {
  const std::lock_guard lock(mutex_);
  not_before_ = std::max(not_before_, std::chrono::steady_clock::now() + wait);
}

HttpServer& HttpServers::of(const std::string& url) {
  const auto origin = parse_url(url).origin();
  const std::lock_guard lock(mutex_);
  return by_origin_[origin];
}

}  // namespace abibot
