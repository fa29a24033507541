#pragma once

#include <array>
#include <cstdint>
#include <ctime>
#include <string>

namespace abibot {

/// The day in UTC of a time in seconds since 1970, as `YYYY-MM-DD`.
inline std::string day_of(std::int64_t seconds) {
  const std::time_t time = seconds;
  std::tm parts{};
  gmtime_r(&time, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F", &parts)};
}

inline std::string today() {
  return day_of(std::time(nullptr));
}

}  // namespace abibot
