#include "bot/config/cron.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

struct CronColumn {
  std::string_view noun;
  std::uint64_t first;
  std::uint64_t last;
  /// The names of the values from `first` on.
  std::string_view names;
};

constexpr std::array<CronColumn, 5> kCronColumns = {{
    {"minute", 0, 59, ""},
    {"hour", 0, 23, ""},
    {"day", 1, 31, ""},
    {"month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"},
    {"weekday", 0, 7, "sun mon tue wed thu fri sat"},
}};

constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kCronShorthands = {{
    {"@hourly", "0 * * * *"},
    {"@daily", "0 0 * * *"},
    {"@weekly", "0 0 * * 0"},
    {"@monthly", "0 0 1 * *"},
    {"@yearly", "0 0 1 1 *"},
}};

std::uint64_t cron_value(std::string_view word, const CronColumn& column) {
  const auto names = split_words(column.names);
  if (const auto name = std::ranges::find(names, word); name != names.end()) {
    return column.first + (name - names.begin());
  }
  const auto number = parse_unsigned(word);
  if (!number || *number < column.first || *number > column.last) {
    throw Error(fmt::format("the {} {} is not between {} and {}", column.noun, code(word), column.first, column.last));
  }
  return *number;
}

Cron::Field cron_field(std::string_view text, const CronColumn& column) {
  Cron::Field field;
  for (const auto item : split(text, ',')) {
    const auto slash = item.find('/');
    const auto range = item.substr(0, slash);
    const auto step = slash == item.npos ? 1 : parse_unsigned(item.substr(slash + 1)).value_or(0);
    if (step == 0 || step > field.size()) throw Error(fmt::format("the step in {} is wrong", code(item)));
    auto first = column.first;
    auto last = column.last;
    if (range != "*") {
      const auto dash = range.find('-');
      first = cron_value(range.substr(0, dash), column);
      if (dash != range.npos) last = cron_value(range.substr(dash + 1), column);
      if (dash == range.npos && slash == item.npos) last = first;
      if (range.ends_with("-sun") && first > 0) last = column.last;
    }
    if (first > last) throw Error(fmt::format("the range {} runs backwards", code(range)));
    for (auto value = first; value <= last; value += step) field.set(value);
  }
  return field;
}

bool cron_has_date(const Cron& cron, std::chrono::sys_days day) {
  const std::chrono::year_month_day date(day);
  const bool by_day = cron.days[static_cast<unsigned>(date.day())];
  const bool by_weekday = cron.weekdays[std::chrono::weekday(day).c_encoding()];
  return cron.months[static_cast<unsigned>(date.month())] &&
         (cron.either_day ? by_day || by_weekday : by_day && by_weekday);
}

std::optional<std::chrono::sys_seconds> find_cron_time(const Cron& cron, std::chrono::sys_seconds after) {
  // The longest wait there can be: for 29 February to fall on one weekday again.
  constexpr std::chrono::years kLongestWait{41};
  for (auto day = std::chrono::floor<std::chrono::days>(after); day < after + kLongestWait;
       day += std::chrono::days(1)) {
    if (!cron_has_date(cron, day)) continue;
    for (int minute = 0; minute < 24 * 60; ++minute) {
      const auto time = day + std::chrono::minutes(minute);
      if (time > after && cron.hours[minute / 60] && cron.minutes[minute % 60]) return time;
    }
  }
  return std::nullopt;
}

}  // namespace

Cron parse_cron(std::string_view text) {
  std::string expression = lower(trim(text));
  for (const auto& [shorthand, meaning] : kCronShorthands) {
    if (expression == shorthand) expression = meaning;
  }
  try {
    const auto words = split_words(expression);
    if (words.size() != kCronColumns.size()) throw Error("it needs five fields: minute, hour, day, month and weekday");
    const auto field = [&](std::size_t index) { return cron_field(words[index], kCronColumns[index]); };
    Cron cron{field(0), field(1), field(2), field(3), field(4), words[2][0] != '*' && words[4][0] != '*'};
    if (cron.weekdays[7]) cron.weekdays.set(0);
    if (!find_cron_time(cron, {})) throw Error("its date never comes");
    return cron;
  } catch (const Error& error) {
    throw Error(fmt::format("{} is not a cron schedule: {}", code(text), error.what()), Error::Kind::usage);
  }
}

std::chrono::sys_seconds next_time(const Cron& cron, std::chrono::sys_seconds after) {
  return find_cron_time(cron, after).value();
}

}  // namespace abibot
