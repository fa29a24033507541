#include "bot/sources/python/wheel_name.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/version/requirement.hpp"

namespace abibot {
namespace {

/// Above every minor version of Python 3 and of glibc 2. Ranks count down from it.
constexpr std::size_t kAnyMinor = 1000;
constexpr std::size_t kPlatformRanks = 2 * kAnyMinor + 2;

std::vector<std::string> tag_set(std::string_view compressed) {
  std::vector<std::string> tags;
  for (const auto tag : split(compressed, '.')) tags.push_back(lower(tag));
  return tags;
}

/// The number that makes up the rest of `text` after `prefix`.
std::optional<std::size_t> minor_after(std::string_view text, std::string_view prefix) {
  const auto number = text.starts_with(prefix) ? parse_unsigned(text.substr(prefix.size())) : std::nullopt;
  return number && *number < kAnyMinor ? number : std::nullopt;
}

std::optional<std::size_t> minor_of(std::string_view version) {
  const auto parts = split(version, '.');
  return parts.size() > 1 ? minor_after(parts[1], "") : std::nullopt;
}

/// The newest glibc comes first, an old name right after its new one, and plain `linux` last.
std::optional<std::size_t> platform_rank(std::string_view tag, const Interpreter& interpreter) {
  if (!tag.ends_with("_" + interpreter.platform)) return std::nullopt;
  tag.remove_suffix(interpreter.platform.size() + 1);
  if (tag == "linux") return kPlatformRanks - 1;
  static const std::map<std::string_view, std::size_t> kOldNames = {
      {"manylinux1", 5}, {"manylinux2010", 12}, {"manylinux2014", 17}};
  const auto old = kOldNames.find(tag);
  const auto glibc = old != kOldNames.end() ? old->second : minor_after(tag, "manylinux_2_");
  const std::size_t oldest = interpreter.platform == "x86_64" ? 5 : 17;
  if (!glibc || *glibc < oldest || *glibc > minor_of(interpreter.glibc).value_or(kAnyMinor)) return std::nullopt;
  return 2 * (kAnyMinor - *glibc) + (old != kOldNames.end() ? 1 : 0);
}

/// For `py312`, `py3`, `py311` and so on, in this order.
std::optional<std::size_t> generic_rank(std::string_view python, std::size_t minor) {
  if (python == "py3") return 1;
  const auto wanted = minor_after(python, "py3");
  if (!wanted || *wanted > minor) return std::nullopt;
  return *wanted == minor ? 0 : 1 + minor - *wanted;
}

/// The order is: this CPython's own ABI, abi3, no ABI; abi3 for older ones; any Python; then the same for any platform.
std::optional<std::size_t> python_rank(const std::string& python, const std::string& abi, bool any_platform,
                                       std::size_t minor) {
  const auto own = fmt::format("cp3{}", minor);
  const auto generic = abi == "none" ? generic_rank(python, minor) : std::nullopt;
  if (generic) return (any_platform ? 3 * kAnyMinor + 1 : kAnyMinor + 3) + *generic;
  if (any_platform) return python == own && abi == "none" ? std::optional(3 * kAnyMinor) : std::nullopt;
  if (python == own && abi == (minor < 8 ? own + "m" : own)) return 0;
  if (python == own && abi == "abi3") return 1;
  if (python == own && abi == "none") return 2;
  const auto older = abi == "abi3" ? minor_after(python, "cp3") : std::nullopt;
  return older && *older >= 2 && *older < minor ? std::optional(2 + minor - *older) : std::nullopt;
}

}  // namespace

std::optional<WheelFileName> parse_wheel_file_name(std::string_view filename) {
  if (!filename.ends_with(".whl")) return std::nullopt;
  const auto parts = split(filename.substr(0, filename.size() - 4), '-');
  if (parts.size() != 5 && parts.size() != 6) return std::nullopt;
  const auto version = parse_python_version(replace_all(parts[1], "_", "-"));
  if (!version || parts[0].empty()) return std::nullopt;
  const auto tags = parts.end() - 3;
  WheelFileName wheel{normalize_name(parts[0]), *version, {}, tag_set(tags[0]), tag_set(tags[1]), tag_set(tags[2])};
  if (parts.size() == 6) {
    const auto digits = std::min(parts[2].find_first_not_of("0123456789"), parts[2].size());
    const auto number = parse_unsigned(parts[2].substr(0, digits));
    if (!number) return std::nullopt;
    wheel.build.emplace(*number, parts[2].substr(digits));
  }
  return wheel;
}

std::optional<std::size_t> tag_rank(const WheelFileName& wheel, const Interpreter& interpreter) {
  const auto minor = minor_of(interpreter.python).value_or(0);
  std::optional<std::size_t> best;
  for (const auto& platform : wheel.platforms) {
    const bool any = platform == "any";
    const auto second = any ? 0 : platform_rank(platform, interpreter);
    if (!second) continue;
    for (const auto& python : wheel.pythons) {
      for (const auto& abi : wheel.abis) {
        const auto first = python_rank(python, abi, any, minor);
        if (first && (!best || *first * kPlatformRanks + *second < *best)) best = *first * kPlatformRanks + *second;
      }
    }
  }
  return best;
}

}  // namespace abibot
