#include "bot/recipe/shell/regex.hpp"

#include <algorithm>
#include <cctype>

#include "bot/formats/placed_text.hpp"

namespace abibot {
namespace {

constexpr std::size_t kLongestRegex = 300;

/// Back references take exponential time, and repeated repetitions exponential memory.
bool has_bounded_cost(const std::string& pattern) {
  const auto is_digit = [&](std::size_t i) {
    return i < pattern.size() && std::isdigit(static_cast<unsigned char>(pattern[i])) != 0;
  };
  const auto repeats = [](char c) { return c == '*' || c == '+' || c == '?' || c == '{'; };
  int counts = 0;
  int repeated_groups = 0;
  char last = 0;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const char letter = pattern[i];
    if (letter == '\\' && is_digit(i + 1)) return false;
    if (letter == '\\') continue;
    if (letter == '{' && ++counts > 2) return false;
    if (counts > 0 && is_digit(i) && is_digit(i + 1) && is_digit(i + 2)) return false;
    if (repeats(letter) && (last == ')' || last == '}' || repeats(last)) && ++repeated_groups > 4) return false;
    last = letter;
  }
  return pattern.size() <= kLongestRegex;
}

}  // namespace

std::optional<Regex> Regex::compile(const std::string& pattern, bool extended, bool ignore_case) {
  if (is_unknown(pattern) || !has_bounded_cost(pattern)) return std::nullopt;
  auto compiled = std::make_unique<regex_t>();
  if (regcomp(compiled.get(), pattern.c_str(), (extended ? REG_EXTENDED : 0) | (ignore_case ? REG_ICASE : 0)) != 0) {
    return std::nullopt;
  }
  Regex result;
  result.compiled_ = {compiled.release(), [](regex_t* regex) {
                        regfree(regex);
                        std::default_delete<regex_t>()(regex);
                      }};
  return result;
}

std::optional<Regex::Match> Regex::search(const std::string& text, std::size_t start) const {
  std::vector<regmatch_t> groups(compiled_->re_nsub + 1);
  if (regexec(compiled_.get(), text.c_str() + start, groups.size(), groups.data(), start > 0 ? REG_NOTBOL : 0) != 0) {
    return std::nullopt;
  }
  Match match(groups.size());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (groups[i].rm_so >= 0) match[i] = {start + groups[i].rm_so, start + groups[i].rm_eo};
  }
  return match;
}

}  // namespace abibot
