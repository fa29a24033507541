#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "bot/service/job_store.hpp"

namespace abibot {

/// What this process has done since it started. Labels are abibot's own words, never a sender's.
class Metrics {
 public:
  using Seconds = std::chrono::duration<double>;

  void count_delivery(std::string_view result, Seconds took);
  void count_job(std::string_view kind, std::string_view result, Seconds took);
  void count_review(std::string_view verdict);

  /// In Prometheus's text format. `depth` is nothing if the store does not answer.
  std::string text(const std::optional<QueueDepth>& depth) const;

 private:
  struct Histogram {
    static constexpr std::array kBounds = {0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 60.0, 300.0, 1800.0};
    std::array<std::uint64_t, kBounds.size()> within{};
    std::uint64_t count = 0;
    double sum = 0;

    void observe(Seconds took);
    std::string text(std::string_view name, std::string_view help) const;
  };
  /// By their labels.
  using Counters = std::map<std::string, std::uint64_t>;

  mutable std::mutex mutex_;
  Counters deliveries_;
  Counters jobs_;
  Counters reviews_;
  Histogram delivery_time_;
  Histogram job_time_;
};

}  // namespace abibot
