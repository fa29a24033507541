#include "bot/version/marker.hpp"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "bot/version/requirement.hpp"
#include "bot/version/scanner.hpp"
#include "bot/version/specifier.hpp"

namespace abibot {
namespace {

std::optional<std::string> marker_variable(const std::string& name, const MarkerEnvironment& environment) {
  if (name == "python_version" || name == "python_full_version" || name == "implementation_version") {
    const auto numbers = split(environment.python, '.');
    const auto number = [&](std::size_t i) { return i < numbers.size() ? numbers[i] : "0"; };
    if (name == "python_version") return fmt::format("{}.{}", number(0), number(1));
    return fmt::format("{}.{}.{}", number(0), number(1), number(2));
  }
  if (name == "platform_machine") return environment.platform;
  if (name == "os_name") return "posix";
  if (name == "sys_platform") return "linux";
  if (name == "platform_system") return "Linux";
  if (name == "implementation_name") return "cpython";
  if (name == "platform_python_implementation" || name == "python_implementation") return "CPython";
  if (name == "platform_release" || name == "platform_version") return "";
  return std::nullopt;
}

bool compare_marker_values(const std::string& left, std::string_view comparison, const std::string& right) {
  if (comparison == "in" || comparison == "not in") return contains(right, left) == (comparison == "in");
  if (const auto version = parse_python_version(left); version && !contains(right, ",")) {
    try {
      return parse_specifier(std::string(comparison) + right).allows(*version);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): what is no version is compared as text.
    }
  }
  if (comparison == "!=") return left != right;
  if (comparison.starts_with('<')) return left < right || (comparison == "<=" && left == right);
  if (comparison.starts_with('>')) return left > right || (comparison == ">=" && left == right);
  return left == right;
}

/// Evaluates while it parses. Nothing is skipped, so a fault is found whatever the environment.
class MarkerEvaluator {
 public:
  MarkerEvaluator(std::string_view marker, const MarkerEnvironment& environment, std::string_view extra)
      : scanner_{marker}, environment_(environment), extra_(extra) {}

  bool whole() {
    const bool holds = any_of(0);
    if (!trim(scanner_.rest).empty()) throw expected("`and` or `or`");
    return holds;
  }

 private:
  Error expected(std::string_view what) const {
    const std::string place = scanner_.rest.empty() ? "at its end" : "before " + code(shorten(scanner_.rest, 40));
    return Error(fmt::format("the marker needs {} {}", what, place));
  }

  bool keyword(std::string_view word) {
    scanner_.skip_space();
    VersionScanner ahead = scanner_;
    if (ahead.run_of(VersionScanner::kNameLetters) != word) return false;
    scanner_ = ahead;
    return true;
  }

  bool any_of(int depth) {
    bool holds = all_of(depth);
    while (keyword("or")) holds = all_of(depth) || holds;
    return holds;
  }

  bool all_of(int depth) {
    bool holds = term(depth);
    while (keyword("and")) holds = term(depth) && holds;
    return holds;
  }

  bool term(int depth) {
    scanner_.skip_space();
    if (!scanner_.skip("(")) return comparison();
    if (depth == kMarkerDepthLimit)
      throw Error(fmt::format("the marker is nested deeper than {}", kMarkerDepthLimit), Error::Kind::limit);
    const bool holds = any_of(depth + 1);
    if (!scanner_.skip(")")) throw expected("`)`");
    return holds;
  }

  bool comparison() {
    bool names = false;
    const std::string left = value(names);
    scanner_.skip_space();
    std::string_view sign = scanner_.one_of({"===", "==", "!=", "<=", ">=", "~=", "<", ">"});
    if (sign.empty()) {
      sign = keyword("not") ? "not in" : "in";
      if (!keyword("in")) throw expected("a comparison");
    }
    const std::string right = value(names);
    return names ? compare_marker_values(normalize_name(left), sign, normalize_name(right))
                 : compare_marker_values(left, sign, right);
  }

  /// Sets `names` if the value is an extra's name.
  std::string value(bool& names) {
    scanner_.skip_space();
    if (const auto quote = scanner_.one_of({"'", "\""}); !quote.empty()) {
      const auto text = scanner_.until(quote);
      if (!scanner_.skip(quote)) throw expected("a closing quote");
      return std::string(text);
    }
    if (keyword("extra")) {
      names = true;
      return std::string(extra_);
    }
    VersionScanner ahead = scanner_;
    const auto known = marker_variable(replace_all(ahead.run_of(VersionScanner::kNameLetters), ".", "_"), environment_);
    if (!known) throw expected("a known variable or a quoted text");
    scanner_ = ahead;
    return *known;
  }

  VersionScanner scanner_;
  const MarkerEnvironment& environment_;
  std::string_view extra_;
};

}  // namespace

bool marker_holds(std::string_view marker, const MarkerEnvironment& environment) {
  if (trim(marker).empty()) return true;
  const auto holds_for = [&](std::string_view extra) { return MarkerEvaluator(marker, environment, extra).whole(); };
  return environment.extras.empty() ? holds_for("") : std::ranges::any_of(environment.extras, holds_for);
}

}  // namespace abibot
