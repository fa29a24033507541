#include "bot/version/tag.hpp"

#include <algorithm>
#include <map>

#include "bot/version/scanner.hpp"

namespace abibot {
namespace {

/// Registries allow 128 bytes, and git tags that hold a version are far shorter.
constexpr std::size_t kLongestVersionTag = 200;

/// The longest version that starts at `start` and ends with the tag or before a separator.
std::optional<VersionTag> version_at(std::string_view tag, std::size_t start) {
  // A local label, and `-dev` without a number, name a variant.
  for (std::size_t end = std::min(tag.find('+', start), tag.size()); end > start; --end) {
    if (end < tag.size() && !contains("-_+", tag.substr(end, 1))) continue;
    const auto text = tag.substr(start, end - start);
    const auto version = text.ends_with("-dev") ? std::nullopt : parse_python_version(text);
    if (version)
      return VersionTag{std::string(tag), std::string(tag.substr(0, start)), *version, std::string(tag.substr(end))};
  }
  return std::nullopt;
}

std::string series_prefix(const VersionTag& tag) {
  std::string prefix = lower(tag.prefix);
  if (prefix.ends_with('v')) prefix.pop_back();
  return prefix;
}

}  // namespace

std::optional<VersionTag> parse_version_tag(std::string_view tag) {
  if (tag.size() > kLongestVersionTag || contains(tag, ":")) return std::nullopt;
  const auto words = split(tag, '-');
  if (is_commit_id(words.front()) || (words.size() == 2 && !contains(tag, ".") && is_commit_id(words.back()))) {
    return std::nullopt;
  }
  // In `lib2-v1.4` the version is 1.4: a lone number counts only if there is nothing better.
  std::optional<VersionTag> lone;
  for (auto start = tag.find_first_of(VersionScanner::kDigits); start != std::string_view::npos;) {
    auto found = version_at(tag, start);
    if (found && found->version.release.size() > 1) return found;
    if (!lone) lone = std::move(found);
    start = tag.find_first_of(VersionScanner::kDigits, tag.find_first_not_of("0123456789.", start));
  }
  return lone;
}

bool same_series(const VersionTag& a, const VersionTag& b) {
  // A date or build number such as 20250619 is not newer than 1.4.
  const bool same_scheme = (a.version.release.size() > 1) == (b.version.release.size() > 1);
  return same_scheme && a.suffix == b.suffix && series_prefix(a) == series_prefix(b);
}

std::vector<VersionTag> newer_tags(std::string_view current, const std::vector<std::string>& tags) {
  const auto base = parse_version_tag(current);
  if (!base) return {};
  const auto spelled_alike = [&](const VersionTag& tag) {
    return std::pair(tag.version.release.size() == base->version.release.size(), tag.prefix == base->prefix);
  };
  std::map<PythonVersion, VersionTag> newer;
  for (const auto& text : tags) {
    const auto tag = parse_version_tag(text);
    if (!tag || !same_series(*base, *tag) || tag->version <= base->version) continue;
    if (tag->version.prerelease() && !base->version.prerelease()) continue;
    VersionTag& kept = newer.try_emplace(tag->version, *tag).first->second;
    if (spelled_alike(*tag) > spelled_alike(kept)) kept = *tag;
  }
  std::vector<VersionTag> ordered;
  ordered.reserve(newer.size());
  for (auto& [version, tag] : newer) ordered.push_back(std::move(tag));
  return ordered;
}

bool is_commit_id(std::string_view text) {
  if (text.size() < 7 || text.size() > 64) return false;
  if (text.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) return false;
  return text.size() == 40 || text.find_first_not_of(VersionScanner::kDigits) != std::string_view::npos;
}

std::string short_ref(const std::string& ref) {
  return is_commit_id(ref) ? ref.substr(0, 10) : ref;
}

}  // namespace abibot
