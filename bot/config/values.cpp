#include "bot/config/values.hpp"

#include <cctype>
#include <chrono>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/config/cron.hpp"
#include "bot/version/python_version.hpp"

namespace abibot::config_value {
namespace {

bool made_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

void require(bool holds, std::string_view form, std::string_view text) {
  if (!holds) throw Error(fmt::format("must be {}, not {}", form, code(shorten(text, 80))));
}

}  // namespace

std::string inner_path(std::string_view text) {
  const auto path = text.starts_with('/') ? std::nullopt : resolve_path("", text);
  require(path.has_value(), "a relative path that stays within its repository", text);
  return path->empty() ? "." : *path;
}

std::string boolean(std::string_view text) {
  const std::string word = lower(text);
  if (word == "true" || word == "yes" || word == "on") return "true";
  require(word == "false" || word == "no" || word == "off", "`true` or `false`", text);
  return "false";
}

std::string language(std::string_view text) {
  const std::string name = lower(text);
  require(name == "c" || name == "c++", "`c` or `c++`", text);
  return name;
}

std::string standard(std::string_view text) {
  const std::string name = lower(text);
  const bool known = name.starts_with('c') || name.starts_with("gnu");
  require(known && made_of(name, "abcgnuxyz+0123456789"), "a standard such as `c++17` or `gnu11`", text);
  return name;
}

std::string macro(std::string_view text) {
  require(!text.empty() && (std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_'),
          "`NAME` or `NAME=VALUE`", text);
  return std::string(text);
}

std::string host(std::string_view text) {
  const std::string name = lower(text);
  const auto rest = std::string_view(name).substr(name.starts_with("*.") ? 2 : 0);
  require(name == "*" || made_of(rest, "abcdefghijklmnopqrstuvwxyz0123456789.-_:[]"),
          "`host`, `host:port` or `*.suffix`", text);
  return name;
}

std::string dotted_numbers(std::string_view text) {
  require(made_of(text, "0123456789.") && parse_python_version(text), "numbers with dots, such as `12.9`", text);
  return std::string(text);
}

std::string python_version(std::string_view text) {
  require(parse_python_version(text).has_value(), "a version such as `1.0.0`", text);
  return std::string(text);
}

std::string platform(std::string_view text) {
  const std::string name = replace_all(lower(text), "linux/", "");
  if (name == "aarch64" || name == "arm64") return "aarch64";
  require(name == "x86_64" || name == "x86-64" || name == "amd64", "`x86_64` or `aarch64`", text);
  return "x86_64";
}

std::string gpu(std::string_view text) {
  std::string name = lower(text);
  if (name.starts_with("sm")) name.erase(0, name.starts_with("sm_") ? 3 : 2);
  name = replace_all(name, ".", "");
  const auto digits = name.substr(0, name.size() - (name.ends_with('a') || name.ends_with('f') ? 1 : 0));
  require(made_of(digits, "0123456789") && (digits.size() == 2 || digits.size() == 3), "a GPU such as `sm_90`", text);
  return "sm_" + name;
}

std::string finding_id(std::string_view text) {
  const std::string id = lower(text);
  require(id.size() == 8 && made_of(id, "0123456789abcdef"), "the eight hex digits of a finding's id", text);
  return id;
}

std::string date(std::string_view text) {
  const auto parts = split(text, '-');
  const auto number = [&](std::size_t i, std::size_t most) {
    return parts.size() == 3 && parts[i].size() <= most ? static_cast<unsigned>(parse_unsigned(parts[i]).value_or(0))
                                                        : 0;
  };
  const auto day = std::chrono::year(static_cast<int>(number(0, 4))) / std::chrono::month(number(1, 2)) /
                   std::chrono::day(number(2, 2));
  require(day.ok() && number(0, 4) >= 1000, "a date written as YYYY-MM-DD", text);
  return fmt::format("{}-{:02}-{:02}", number(0, 4), number(1, 2), number(2, 2));
}

std::string schedule(std::string_view text) {
  std::string expression = lower(text);
  if (expression == "off" || expression == "false") return {};
  try {
    parse_cron(expression);
  } catch (const Error& error) {
    throw Error(fmt::format("is wrong: {}", error.what()));
  }
  return expression;
}

}  // namespace abibot::config_value
