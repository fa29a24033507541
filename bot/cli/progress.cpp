#include "bot/cli/progress.hpp"

#include <chrono>
#include <cstdio>
#include <memory>
#include <mutex>

#include <fmt/format.h>
#include <unistd.h>

#include "analyzers/base/secrets/secrets.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/render/markup.hpp"

namespace abibot {

Progress terminal_progress() {
  if (isatty(STDERR_FILENO) != 1) return {};
  using Clock = std::chrono::steady_clock;
  struct Line {
    std::mutex mutex;
    Clock::time_point next;
  };
  return [line = std::make_shared<Line>()](const std::string& what, std::uint64_t done, std::uint64_t total) {
    const std::lock_guard lock(line->mutex);
    if (done >> 20 == 0 || Clock::now() < line->next) return;
    line->next = Clock::now() + std::chrono::milliseconds(200);
    const auto text = fmt::format("\r\033[K{}  {}{} MB", plain(shorten(base_name(conceal(what)), 56)), done >> 20,
                                  total > 0 ? fmt::format(" of {}", total >> 20) : "");
    std::fputs(text.c_str(), stderr);
  };
}

void clear_progress() {
  if (isatty(STDERR_FILENO) == 1) std::fputs("\r\033[K", stderr);
}

}  // namespace abibot
