#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/version/marker.hpp"
#include "bot/version/requirement.hpp"
#include "bot/version/specifier.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

/// Our answer to a question of packaging_answers.py.
std::string answer(const std::vector<std::string_view>& fields) {
  const auto version = [&](std::size_t i) { return parse_python_version(fields.at(i)).value(); };
  const auto kind = fields.front();
  try {
    if (kind == "spelling") return parse_python_version(fields[1]) ? to_string(version(1)) : "invalid";
    if (kind == "order") return version(1) < version(2) ? "-1" : version(1) == version(2) ? "0" : "1";
    if (kind == "match") return parse_specifier(fields[1]).allows(version(2)) ? "1" : "0";
    if (kind == "marker") {
      return marker_holds(fields[1], {std::string(fields[2]), std::string(fields[3]), {std::string(fields[4])}}) ? "1"
                                                                                                                 : "0";
    }
    Requirement read = parse_requirement(fields[1]);
    std::ranges::sort(read.extras);
    return fmt::format("{} {} {} {}", read.name, join(read.extras, ","), parse_specifier(read.specifier).clauses.size(),
                       read.url);
  } catch (const Error&) {
    return "invalid";
  }
}

TEST(PythonVersions, AgreeWithPackaging) {
  const std::string script = project_file("tests/version/packaging_answers.py");
  const std::string answers = must_run(shell_join({ABIBOT_PYTHON, script}));
  std::map<std::string_view, int> asked;
  std::vector<std::string> disagreements;
  for (const auto line : split_lines(answers)) {
    const auto fields = split(line, '\t');
    ++asked[fields.front()];
    if (const auto ours = answer(fields); ours != fields.back())
      disagreements.push_back(fmt::format("{}, not {}", line, ours));
  }
  EXPECT_EQ(asked.size(), 5);
  EXPECT_THAT(disagreements, testing::IsEmpty()) << disagreements.size();
}

TEST(PythonVersions, RangesOverlapIfSomeVersionMeetsBoth) {
  for (const auto& [a, b, expected] :
       std::vector<std::tuple<std::string, std::string, bool>>{{"==1.0", "1.0.0", true},
                                                               {"==1.0", "==1.0+cu130", true},
                                                               {"==1.0+cpu", "==1.0+cu130", false},
                                                               {">1.0", "<1.0.1", true},
                                                               {"<=0.10.1", ">=1", false},
                                                               {"<2", ">=2", false},
                                                               {"~=1.4", "!=1.*", false},
                                                               {"~=1.4.2", ">=1.5", false},
                                                               {"==1.*", "!=1.0", true},
                                                               {"", "<0.1", true}}) {
    EXPECT_EQ(overlap(parse_specifier(a), parse_specifier(b)), expected) << a << " and " << b;
    EXPECT_EQ(overlap(parse_specifier(b), parse_specifier(a)), expected) << b << " and " << a;
  }
}

TEST(PythonVersions, RefusalsNameTheCause) {
  EXPECT_EQ(
      error_of([] { parse_requirement("acme=1.0"); }),
      "`acme=1.0` is no requirement: `=1.0` is no version specifier: it must start with ==, !=, <, <=, >, >= or ~=");
  EXPECT_EQ(error_of([] { marker_holds("os_name == 'posix", {}); }), "the marker needs a closing quote at its end");
  EXPECT_EQ(error_of([] { marker_holds(std::string(100'000, '('), {}); }), "the marker is nested deeper than 100");
  EXPECT_EQ(error_of([] { parse_specifier(std::string(1025, '1')); }),
            "the version specifier is longer than 1024 bytes");
}

}  // namespace
}  // namespace abibot
