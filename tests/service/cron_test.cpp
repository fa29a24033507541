#include "bot/config/cron.hpp"

#include <fmt/chrono.h>

#include "tests/support/testing.hpp"

namespace abibot {
namespace {

TEST(Cron, FindsTheNextTime) {
  using std::chrono::January;
  // A Monday.
  const auto after = std::chrono::sys_days(std::chrono::year(2027) / January / 4) + std::chrono::hours(6);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"0 6 * * 1", "2027-01-11 06:00"},       {" 0\t6  * * MON\r\n", "2027-01-11 06:00"},
      {"* * * * *", "2027-01-04 06:01"},       {"*/20 * * * *", "2027-01-04 06:20"},
      {"50/5 5,7 * * *", "2027-01-04 07:50"},  {"0 0 * * 7", "2027-01-10 00:00"},
      {"0 0 * * fri-sun", "2027-01-08 00:00"}, {"@weekly", "2027-01-10 00:00"},
      {"0 0 29 feb *", "2028-02-29 00:00"},    {"0 0 20 * 3", "2027-01-06 00:00"},
      {"0 0 */2 * 3", "2027-01-13 00:00"},     {"0 0 1 3-12/3 *", "2027-03-01 00:00"},
  };
  for (const auto& [text, expected] : cases) {
    const auto time = std::chrono::system_clock::to_time_t(next_time(parse_cron(text), after));
    EXPECT_EQ(fmt::format("{:%F %R}", fmt::gmtime(time)), expected) << text;
  }
}

TEST(Cron, SaysWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"weekly", "it needs five fields: minute, hour, day, month and weekday"},
      {"60 * * * *", "the minute `60` is not between 0 and 59"},
      {"0 0 * * funday", "the weekday `funday` is not between 0 and 7"},
      {"*/0 * * * *", "the step in `*/0` is wrong"},
      {"0 9-5 * * *", "the range `9-5` runs backwards"},
      {"0 0 30 2 *", "its date never comes"},
  };
  for (const auto& wrong : cases) {
    EXPECT_EQ(error_of([&] { parse_cron(wrong.first); }),
              "`" + wrong.first + "` is not a cron schedule: " + wrong.second);
  }
}

}  // namespace
}  // namespace abibot
