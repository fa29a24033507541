#include "bot/service/chores.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>

namespace abibot {
namespace {

constexpr std::chrono::seconds kScheduleTick{2};
constexpr std::chrono::hours kChoreInterval{1};
constexpr std::chrono::seconds kChoreRetry{30};

/// Does the work now and after every `interval`, or after kChoreRetry if it failed.
std::jthread repeat_chore(const Log& log, const std::string& name, std::chrono::seconds interval,
                          const std::function<void(const std::stop_token&)>& work) {
  return std::jthread([&log, name, interval, work](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stop.stop_requested()) {
      auto pause = interval;
      try {
        work(stop);
      } catch (const std::exception& error) {
        if (!stop.stop_requested()) log.write(Log::Level::warning, "cannot " + name, {{"detail", error.what()}});
        pause = kChoreRetry;
      }
      stopped.wait_for(lock, stop, pause, [] { return false; });
    }
  });
}

}  // namespace

std::vector<std::jthread> start_chores(const ForgeAccount& account, JobStore& store, const Log& log,
                                       const std::function<void()>& on_stored) {
  std::vector<std::jthread> chores;
  chores.push_back(repeat_chore(log, "start scheduled jobs", kScheduleTick, [&store, on_stored](const auto&) {
    if (store.enqueue_due() > 0) on_stored();
  }));
  chores.push_back(
      repeat_chore(log, "prune the job store", kChoreInterval, [&](const auto&) { store.forget_old_deliveries(); }));
  chores.push_back(repeat_chore(log, "list the App's repositories", kChoreInterval, [&](const auto& stop) {
    std::vector<std::string> names;
    for (const auto& repository : account.installed_repositories(stop)) names.push_back(repository.name);
    store.add_repositories(names);
  }));
  chores.push_back(repeat_chore(log, "ask for missed deliveries", kChoreInterval, [&](const auto& stop) {
    const auto count = static_cast<std::int64_t>(account.request_missed_deliveries(stop));
    if (count > 0) log.write(Log::Level::info, "asked for missed deliveries", {{"count", count}});
  }));
  return chores;
}

}  // namespace abibot
