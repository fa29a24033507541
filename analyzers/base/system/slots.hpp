#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace abibot {

/// Lets a fixed number of threads work at a time. libstdc++ 12's std::counting_semaphore can miss a wake-up.
class Slots {
 public:
  explicit Slots(std::size_t count) : free_(count) {}

  /// Waits for a slot and holds it.
  class Turn {
   public:
    explicit Turn(const Slots& slots) : slots_(slots) {
      std::unique_lock lock(slots_.mutex_);
      slots_.freed_.wait(lock, [&] { return slots_.free_ > 0; });
      --slots_.free_;
    }
    /// Gives up after `timeout`, and is then false.
    Turn(const Slots& slots, std::chrono::milliseconds timeout) : slots_(slots) {
      std::unique_lock lock(slots_.mutex_);
      held_ = slots_.freed_.wait_for(lock, timeout, [&] { return slots_.free_ > 0; });
      if (held_) --slots_.free_;
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      if (!held_) return;
      const std::lock_guard lock(slots_.mutex_);
      ++slots_.free_;
      slots_.freed_.notify_one();
    }

    explicit operator bool() const { return held_; }

   private:
    const Slots& slots_;
    bool held_ = true;
  };

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable freed_;
  mutable std::size_t free_;
};

}  // namespace abibot
