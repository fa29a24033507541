#include "bot/sources/http_servers.hpp"

#include <algorithm>

#include "bot/sources/url.hpp"

namespace abibot {

HttpResponse HttpServer::exchange(const HttpPolicy& policy, const HttpRequest& request, const std::string& address,
                                  const HttpReceiver& receiver) {
  const Slots::Turn turn(connections_);
  std::unique_lock lock(mutex_);
  if (strikes_ >= kMostStrikes) {
    throw Error(display_url(request.url) + ": not asked, since the server keeps failing", Error::Kind::unavailable);
  }
  if (idle_.empty()) idle_.emplace_back();
  auto connection = std::move(idle_.back());
  idle_.pop_back();
  const auto not_before = not_before_;
  lock.unlock();

  pause_until(not_before, policy.stop);
  auto response = connection.exchange(policy, request, address, receiver);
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
