#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <string>

namespace abibot {

/// The number of cores that this process may use.
std::size_t core_count();

/// For work that mostly waits on results which it shares, and of which more is under way than there are cores.
inline std::size_t sharing_threads() {
  return 3 * core_count();
}

/// Calls `work` with each index below `count`, on at most `threads` threads. Rethrows the first exception.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work, std::size_t threads = core_count());

/// Computes each key's value once, however many threads ask. An exception is remembered like a value.
template <class Value>
class Memo {
 public:
  /// The reference lives as long as the Memo.
  const Value& get(const std::string& key, const std::function<Value()>& compute) const {
    std::packaged_task<Value()> task;
    std::unique_lock lock(mutex_);
    const auto [entry, first] = values_.try_emplace(key);
    if (first) entry->second = (task = std::packaged_task<Value()>(compute)).get_future();
    const std::shared_future<Value>& value = entry->second;
    lock.unlock();
    if (first) task();
    return value.get();
  }

 private:
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::shared_future<Value>> values_;
};

}  // namespace abibot
