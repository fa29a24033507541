#include "bot/version/python_version.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "bot/version/labels.hpp"
#include "bot/version/scanner.hpp"

namespace abibot {
namespace {

/// A word and its number, as in `-rc.1`. Both separators and the number may be left out.
std::optional<std::pair<std::string, std::uint64_t>> take_phase(VersionScanner& scanner,
                                                                std::initializer_list<std::string_view> words) {
  VersionScanner ahead = scanner;
  ahead.one_of({".", "-", "_"});
  const auto word = ahead.one_of(words);
  if (word.empty()) return std::nullopt;
  ahead.one_of({".", "-", "_"});
  const auto number = ahead.number().value_or(0);
  scanner = ahead;
  return std::pair(std::string(word), number);
}

std::optional<std::string> normal_local_label(std::string_view text) {
  if (text.find_first_not_of(VersionScanner::kNameLetters) != std::string_view::npos) return std::nullopt;
  const std::string dotted = replace_all(replace_all(text, "-", "."), "_", ".");
  std::vector<std::string> parts;
  for (const auto part : split(dotted, '.')) {
    if (part.empty()) return std::nullopt;
    const auto number = parse_unsigned(part);
    parts.push_back(number ? std::to_string(*number) : std::string(part));
  }
  return join(parts, ".");
}

/// Orders the versions of one release: 1.dev0, 1a0.dev0, 1a0, 1, 1.post0.dev0, 1.post0.
auto phase_key(const PythonVersion& version) {
  const int stage = version.pre ? 1 : version.dev && !version.post ? 0 : 2;
  return std::tuple(stage, version.pre ? version.pre->first.front() : 'z', version.pre ? version.pre->second : 0,
                    version.post, !version.dev, version.dev.value_or(0), !version.local.empty());
}

}  // namespace

PythonVersion PythonVersion::without_local() const {
  PythonVersion result = *this;
  result.local.clear();
  return result;
}

std::weak_ordering PythonVersion::operator<=>(const PythonVersion& other) const {
  if (epoch != other.epoch) return epoch <=> other.epoch;
  for (std::size_t i = 0; i < std::max(release.size(), other.release.size()); ++i) {
    const auto mine = i < release.size() ? release[i] : 0;
    const auto theirs = i < other.release.size() ? other.release[i] : 0;
    if (mine != theirs) return mine <=> theirs;
  }
  if (const auto order = phase_key(*this) <=> phase_key(other); std::is_neq(order)) return order;
  return compare_labels(local, other.local, NumbersSort::last);
}

std::optional<PythonVersion> parse_python_version(std::string_view text) {
  const std::string lowered = lower(trim(text));
  VersionScanner scanner{lowered};
  scanner.skip("v");
  PythonVersion version;
  auto number = scanner.number();
  if (number && scanner.skip("!")) {
    version.epoch = *number;
    number = scanner.number();
  }
  if (!number) return std::nullopt;
  for (; number; number = scanner.number_after(".")) version.release.push_back(*number);

  version.pre = take_phase(scanner, {"alpha", "a", "beta", "b", "preview", "pre", "c", "rc"});
  if (version.pre) {
    std::string& word = version.pre->first;
    word = word[0] == 'a' || word[0] == 'b' ? word.substr(0, 1) : "rc";
  }
  version.post = scanner.number_after("-");
  if (!version.post) {
    if (const auto post = take_phase(scanner, {"post", "rev", "r"})) version.post = post->second;
  }
  if (const auto dev = take_phase(scanner, {"dev"})) version.dev = dev->second;

  if (scanner.rest.empty()) return version;
  const auto local = scanner.skip("+") ? normal_local_label(scanner.rest) : std::nullopt;
  if (!local) return std::nullopt;
  version.local = *local;
  return version;
}

std::string to_string(const PythonVersion& version) {
  std::string text = version.epoch > 0 ? fmt::format("{}!", version.epoch) : "";
  text += fmt::format("{}", fmt::join(version.release, "."));
  if (version.pre) text += fmt::format("{}{}", version.pre->first, version.pre->second);
  if (version.post) text += fmt::format(".post{}", *version.post);
  if (version.dev) text += fmt::format(".dev{}", *version.dev);
  if (!version.local.empty()) text += "+" + version.local;
  return text;
}

}  // namespace abibot
