#pragma once

#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include <curl/curl.h>

namespace abibot {

/// Runs the transfers of many threads on one of its own. They share its connections, which over HTTP/2 are one to a
/// server: a TLS handshake for each would cost more than the transfers. Safe for several threads.
class HttpMultiplexer {
 public:
  HttpMultiplexer();

  /// As `curl_easy_perform`, but the handle's callbacks run on the shared thread, and so must not wait.
  CURLcode perform(CURL* transfer);

 private:
  using Waiting = std::map<CURL*, std::promise<CURLcode>>;

  void run(const std::stop_token& stop);

  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_;
  std::mutex mutex_;
  Waiting added_;
  std::jthread thread_;
};

}  // namespace abibot
