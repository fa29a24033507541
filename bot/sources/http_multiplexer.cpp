#include "bot/sources/http_multiplexer.hpp"

#include <utility>

#include "abibot/error.hpp"
#include "analyzers/base/system/fetch_queue.hpp"

namespace abibot {

HttpMultiplexer::HttpMultiplexer() : multi_(curl_multi_init(), curl_multi_cleanup) {
  if (!multi_) throw Error("cannot start libcurl", Error::Kind::unavailable);
  // By default, idle connections are closed as soon as few transfers are under way.
  curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, static_cast<long>(kMostFetches));
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

CURLcode HttpMultiplexer::perform(CURL* transfer) {
  std::unique_lock lock(mutex_);
  auto result = added_[transfer].get_future();
  lock.unlock();
  curl_multi_wakeup(multi_.get());
  return result.get();
}

void HttpMultiplexer::run(const std::stop_token& stop) {
  // Progress callbacks, which notice a cancelled job, run at least this often.
  constexpr int kLongestPollMs = 1000;
  const std::stop_callback wake(stop, [&] { curl_multi_wakeup(multi_.get()); });
  Waiting running;
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    Waiting added = std::exchange(added_, {});
    lock.unlock();
    for (auto& [transfer, result] : added) {
      if (curl_multi_add_handle(multi_.get(), transfer) == CURLM_OK) {
        running.emplace(transfer, std::move(result));
      } else {
        result.set_value(CURLE_FAILED_INIT);
      }
    }
    int count = 0;
    curl_multi_perform(multi_.get(), &count);
    while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) {
      const CURLcode result = message->data.result;
      const auto done = running.extract(message->easy_handle);
      curl_multi_remove_handle(multi_.get(), done.key());
      done.mapped().set_value(result);
    }
    curl_multi_poll(multi_.get(), nullptr, 0, kLongestPollMs, nullptr);
  }
}

}  // namespace abibot
