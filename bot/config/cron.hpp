#pragma once

#include <bitset>
#include <chrono>
#include <string_view>

namespace abibot {

/// The minutes, in UTC, that a cron expression names. Each set is indexed by the number as cron writes it.
struct Cron {
  using Field = std::bitset<64>;
  Field minutes;
  Field hours;
  Field days;
  Field months;
  /// Sunday is 0.
  Field weekdays;
  /// When both day fields are restricted, a date has to match only one of them.
  bool either_day = false;
};

/// Reads five fields with lists, ranges, steps and names, or a shorthand such as `@weekly`.
/// Throws a usage Error with the cause, also for a date that never comes.
Cron parse_cron(std::string_view text);

/// The first time of the schedule that is later than `after`.
std::chrono::sys_seconds next_time(const Cron& cron, std::chrono::sys_seconds after);

}  // namespace abibot
