#include "bot/sources/python/release.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <ranges>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/version/requirement.hpp"

namespace abibot {
namespace {

/// Among the files of one version the greatest wins: an accepted hash, not yanked, the tags, the build tag.
using FilePreference = std::tuple<bool, bool, std::size_t, std::optional<std::pair<std::uint64_t, std::string>>>;

std::optional<PythonVersion> source_archive_version(std::string_view filename, const std::string& name) {
  for (const std::string_view suffix : {".tar.gz", ".zip", ".tgz", ".tar.bz2", ".tar.xz"}) {
    if (!filename.ends_with(suffix)) continue;
    const auto stem = filename.substr(0, filename.size() - suffix.size());
    for (auto dash = stem.find('-'); dash != std::string_view::npos; dash = stem.find('-', dash + 1)) {
      if (normalize_name(stem.substr(0, dash)) == name) return parse_python_version(stem.substr(dash + 1));
    }
  }
  return std::nullopt;
}

/// As in pip, a specifier that is malformed excludes nothing.
bool supports_python(const std::string& requires_python, const Interpreter& interpreter) {
  auto version = parse_python_version(interpreter.python);
  if (requires_python.empty() || !version) return true;
  try {
    const auto specifier = parse_specifier(requires_python);
    if (specifier.allows(*version) || version->release.size() > 2) return specifier.allows(*version);
    // A target that says `3.12` runs some late 3.12.x, which `>=3.12.1` allows.
    version->release.push_back(99);
    return specifier.allows(*version);
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

Error::Kind ReleaseList::failure_kind() const {
  if (failures.empty()) return Error::Kind::absent;
  const auto unavailable = std::ranges::find(failures, Error::Kind::unavailable, &SourceFailure::kind);
  return (unavailable != failures.end() ? *unavailable : failures.front()).kind;
}

std::optional<PythonVersion> version_of_file(const std::string& filename, const std::string& name) {
  const auto wheel = parse_wheel_file_name(filename);
  if (!wheel) return source_archive_version(filename, name);
  return wheel->name == name ? std::optional(wheel->version) : std::nullopt;
}

ReleaseList releases_among(const std::vector<ReleaseFile>& files, const std::string& name,
                           const Interpreter& interpreter, const std::vector<std::string>& hashes) {
  std::map<PythonVersion, std::pair<FilePreference, const ReleaseFile*>> best;
  std::set<PythonVersion> refused;
  for (const auto& file : files) {
    const auto wheel = parse_wheel_file_name(file.filename);
    const auto version = wheel ? wheel->version : source_archive_version(file.filename, name);
    if (!version || (wheel && wheel->name != name)) continue;
    constexpr auto kWorstRank = std::numeric_limits<std::size_t>::max();
    const auto rank = wheel ? tag_rank(*wheel, interpreter) : kWorstRank;
    if (!rank || !supports_python(file.requires_python, interpreter)) {
      refused.insert(*version);
      continue;
    }
    const FilePreference preference{!file.hashes.empty() && has(hashes, file.hashes[0]), !file.yanked,
                                    kWorstRank - *rank, wheel ? wheel->build : std::nullopt};
    auto& chosen = best[*version];
    if (chosen.second == nullptr || chosen.first < preference) chosen = {preference, &file};
  }
  ReleaseList list;
  for (const auto& [version, ranked] : std::views::reverse(best)) list.releases.push_back({version, *ranked.second});
  for (const auto& version : refused) {
    if (!best.contains(version)) list.for_others.push_back(version);
  }
  return list;
}

std::vector<Release> allowed_releases(const std::vector<Release>& releases, const Specifier& specifier, bool pre) {
  std::vector<Release> allowed;
  for (const auto& release : releases) {
    if (specifier.allows(release.version) && (!release.file.yanked || specifier.exact())) allowed.push_back(release);
  }
  const auto early = [](const Release& release) { return release.version.prerelease(); };
  if (!pre && !specifier.names_prerelease() && !std::ranges::all_of(allowed, early)) std::erase_if(allowed, early);
  if (std::ranges::any_of(allowed, [](const Release& release) { return !release.file.yanked; })) {
    std::erase_if(allowed, [](const Release& release) { return release.file.yanked.has_value(); });
  }
  return allowed;
}

std::string why_no_release(const ReleaseList& list, const Specifier& specifier, const Interpreter& interpreter) {
  std::vector<std::string> clauses;
  if (!list.looked_in.empty()) {
    const auto where = prose_list(list.looked_in, "or");
    const auto allowed = [&](const PythonVersion& version) { return specifier.allows(version); };
    if (std::ranges::any_of(list.releases, allowed, &Release::version)) {
      clauses.push_back(fmt::format("every matching release in {} is yanked", where));
    } else if (std::ranges::any_of(list.for_others, allowed)) {
      clauses.push_back(fmt::format("no matching release in {} has a wheel for Python {} on {}{}", where,
                                    interpreter.python, interpreter.platform,
                                    interpreter.glibc.empty() ? "" : " with glibc " + interpreter.glibc));
    } else if (!list.releases.empty()) {
      clauses.push_back(
          fmt::format("no release in {} matches; the newest is {}", where, to_string(list.releases.front().version)));
    } else {
      clauses.push_back(fmt::format("it is not in {}", where));
    }
  }
  for (const auto& failure : list.failures) clauses.push_back(failure.what());
  return clauses.empty() ? "no index or folder is named for it" : join(clauses, "; ");
}

}  // namespace abibot
