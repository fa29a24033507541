#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "analyzers/base/system/slots.hpp"
#include "bot/service/intake.hpp"
#include "bot/service/job_store.hpp"
#include "bot/service/listener.hpp"
#include "bot/service/log.hpp"
#include "bot/service/metrics.hpp"

namespace abibot {

/// GitHub sends nothing larger.
inline constexpr std::uint64_t kDeliveryLimit = std::uint64_t{25} << 20;

/// Answers `/webhook`, `/healthz`, `/readyz` and `/metrics` for as long as it lives.
class Receiver {
 public:
  /// `on_stored` is called for each new job.
  Receiver(const std::string& address, std::string secret, JobStore& store, const Log& log, Metrics& metrics,
           std::function<void()> on_stored);

  /// Makes `/readyz` fail. Deliveries are still stored, since a forge does not send a refused one again.
  void begin_drain() { draining_ = true; }

 private:
  /// One delivery's way to its answer, which is also logged and counted.
  using Conclude = std::function<void(int status, std::string_view result, const std::string& detail)>;

  std::optional<WebResponse> screen(const WebRequest& request);
  void route(const WebRequest& request, const Respond& respond);
  void accept(const WebRequest& request, const Respond& respond);
  Conclude conclusion(const WebRequest& request, Respond respond);
  /// Throws if others are waiting already, so that a hung store does not take all of the listener's threads.
  void ask_store(const std::function<void()>& call);
  WebResponse readiness();
  WebResponse measurements();

  std::string secret_;
  JobStore& store_;
  const Log& log_;
  Metrics& metrics_;
  std::function<void()> on_stored_;
  std::atomic<bool> draining_ = false;
  Slots store_calls_{2};
  Intake intake_;
  Listener listener_;
};

}  // namespace abibot
