#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "analyzers/base/system/fetch_queue.hpp"
#include "analyzers/base/system/slots.hpp"
#include "bot/sources/http_transfer.hpp"

namespace abibot {

/// One origin as an Http knows it: its idle connections, and how it has behaved. Safe for several threads.
class HttpServer {
 public:
  /// As `HttpConnection::exchange`, once a connection is free and the wait that the server asked for is over.
  /// Throws an `unavailable` Error if the server is given up.
  HttpResponse exchange(const HttpPolicy& policy, const HttpRequest& request, const std::string& address,
                        const HttpReceiver& receiver);

  /// Three timeouts, or nine requests that failed on every try, give the server up, unless an answer lies between.
  void note_timeout();
  void note_failed_request();
  void note_answer();
  bool is_given_up();
  /// Holds back every request to it.
  void note_wait(std::chrono::seconds wait);

 private:
  static constexpr std::size_t kConnections = 16;
  static constexpr int kMostStrikes = 9;
  static constexpr int kStrikesOfTimeout = 3;

  Slots connections_{kConnections};
  Slots streams_{kMostFetches};
  std::mutex mutex_;
  std::shared_ptr<HttpMultiplexer> multiplexer_;
  std::vector<HttpConnection> idle_;
  int strikes_ = 0;
  std::chrono::steady_clock::time_point not_before_;
};

class HttpServers {
 public:
  /// The reference lives as long as this.
  HttpServer& of(const std::string& url);

 private:
  std::mutex mutex_;
  std::map<std::string, HttpServer> by_origin_;
};

}  // namespace abibot
