#include "bot/service/metrics.hpp"

#include <fmt/format.h>

namespace abibot {
namespace {

std::string metric_heading(std::string_view name, std::string_view type, std::string_view help) {
  return fmt::format("# HELP {0} {2}\n# TYPE {0} {1}\n", name, type, help);
}

std::string gauge_text(std::string_view name, std::string_view help, double value) {
  return metric_heading(name, "gauge", help) + fmt::format("{} {}\n", name, value);
}

std::string counter_text(std::string_view name, std::string_view help,
                         const std::map<std::string, std::uint64_t>& counters) {
  auto text = metric_heading(name, "counter", help);
  for (const auto& [labels, count] : counters) text += fmt::format("{}{{{}}} {}\n", name, labels, count);
  return text;
}

std::string depth_text(const QueueDepth& depth) {
  return gauge_text("abibot_jobs_waiting", "Jobs in the queue.", static_cast<double>(depth.waiting)) +
         gauge_text("abibot_jobs_retrying", "Waiting jobs that have failed before.",
                    static_cast<double>(depth.retrying)) +
         gauge_text("abibot_jobs_running", "Jobs that a worker holds.", static_cast<double>(depth.running)) +
         gauge_text("abibot_queue_delay_seconds", "How long the most overdue job has waited.",
                    Metrics::Seconds(depth.delay).count());
}

}  // namespace

void Metrics::Histogram::observe(Seconds took) {
  for (std::size_t i = 0; i < kBounds.size(); ++i) within[i] += took.count() <= kBounds[i] ? 1 : 0;
  ++count;
  sum += took.count();
}

std::string Metrics::Histogram::text(std::string_view name, std::string_view help) const {
  auto text = metric_heading(name, "histogram", help);
  for (std::size_t i = 0; i < kBounds.size(); ++i) {
    text += fmt::format("{}_bucket{{le=\"{}\"}} {}\n", name, kBounds[i], within[i]);
  }
  return text + fmt::format("{0}_bucket{{le=\"+Inf\"}} {1}\n{0}_sum {2}\n{0}_count {1}\n", name, count, sum);
}

void Metrics::count_delivery(std::string_view result, Seconds took) {
  const std::lock_guard lock(mutex_);
  ++deliveries_[fmt::format(R"(result="{}")", result)];
  delivery_time_.observe(took);
}

void Metrics::count_job(std::string_view kind, std::string_view result, Seconds took) {
  const std::lock_guard lock(mutex_);
  ++jobs_[fmt::format(R"(kind="{}",result="{}")", kind, result)];
  job_time_.observe(took);
}

void Metrics::count_review(std::string_view verdict) {
  const std::lock_guard lock(mutex_);
  ++reviews_[fmt::format(R"(verdict="{}")", verdict)];
}

std::string Metrics::text(const std::optional<QueueDepth>& depth) const {
  const std::lock_guard lock(mutex_);
  return counter_text("abibot_deliveries_total", "Webhook deliveries.", deliveries_) +
         delivery_time_.text("abibot_delivery_duration_seconds", "Time from a delivery's last byte to its answer.") +
         counter_text("abibot_job_attempts_total", "Attempts at jobs.", jobs_) +
         job_time_.text("abibot_job_duration_seconds", "Time that an attempt took.") +
         counter_text("abibot_reviews_total", "Published reviews.", reviews_) +
         gauge_text("abibot_store_up", "Whether the job store answers.", depth ? 1 : 0) +
         (depth ? depth_text(*depth) : "");
}

}  // namespace abibot
