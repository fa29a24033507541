#include "bot/review/python/wheel_fixes.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/review/python/fit.hpp"

namespace abibot {
namespace {

/// After a release that fits with layout warnings, this many more are tried for one without.
constexpr std::size_t kTriesPastWarning = 3;

/// The search for another release of one distribution.
struct ReleaseSearch {
  std::optional<Release> found;
  Fit fit;
  /// Where it looked, and what it saw there, as a clause.
  std::string account;
  /// A line for each release that was passed over.
  std::vector<std::string> passed;
};

/// Equal for two releases of which the second need not be tried.
std::string build_identity(const PythonSource& python, const ReleaseFile& file) {
  const auto package = python.open(file);
  return package->binaries().empty() ? package->key : python.binaries_digest(file) + join(package->requires_dist, "\n");
}

std::string search_account(const ReleaseList& list, std::size_t builds, std::size_t unchecked, std::size_t untried) {
  std::vector<std::string> clauses;
  if (!list.looked_in.empty()) {
    clauses.push_back(fmt::format("looked in {} and found {}", prose_list(list.looked_in),
                                  builds == 0 ? "none" : counted(builds, "other build")));
  }
  if (unchecked > 0) clauses.push_back(fmt::format("{} could not be checked", unchecked));
  if (untried > 0) clauses.push_back(counted(untried, "older release") + " went untried");
  for (const auto& failure : list.failures) clauses.push_back(failure.what());
  return join(clauses, "; ");
}

ReleaseSearch search_releases(const Site& site, const Installed& present, bool newer_only) {
  const auto& python = site.python();
  const auto list = releases_of(python, site.environment(), present.name);
  const auto version = parse_python_version(present.version);
  auto releases = allowed_releases(list.releases, {}, present.index.pre || (version && version->prerelease()));
  std::erase_if(releases, [&](const Release& release) {
    return !release.is_wheel() || release.version == version ||
           (newer_only && version && release.version < version->without_local());
  });

  ReleaseSearch search;
  std::map<std::string, std::string> builds;
  if (present.file) builds.emplace(build_identity(python, *present.file), present.version);
  const auto known = builds.size();
  std::size_t unchecked = 0;
  std::size_t next = 0;
  for (auto end = std::min(releases.size(), kFixReleaseLimit); next < end; ++next) {
    const Release& release = releases[next];
    const auto label = present.name + " " + to_string(release.version);
    Fit fit;
    try {
      const auto [same, fresh] = builds.emplace(build_identity(python, release.file), to_string(release.version));
      if (!fresh) {
        search.passed.push_back(fmt::format("{} holds the same binaries as {}.", label, same->second));
        continue;
      }
      fit = fit_of(python, site.environment(), present.name, release);
    } catch (const Error& error) {
      fit.reason = error.what();
    }
    if (fit.fits != true) {
      unchecked += fit.fits ? 0 : 1;
      search.passed.push_back(
          fmt::format("{} {}: {}.", label, fit.fits ? "does not fit" : "was not checked", fit.reason));
    } else if (!search.found || !fit.warnings) {
      end = std::min(end, next + 1 + (fit.warnings ? kTriesPastWarning : 0));
      search.found = release;
      search.fit = std::move(fit);
    }
  }
  search.account = search_account(list, builds.size() - known, unchecked, releases.size() - next);
  return search;
}

/// An edit for each pin that would exclude the new version. A lock file is left to its tool.
void add_pin_edits(std::vector<Suggestion>& edits, const Target& target, const Move& move) {
  for (const auto& pin : target.pins) {
    if (pin.kind != PinKind::wheel || pin.name != move.name || pin.role == PinRole::lock) continue;
    if (!pin.url.empty() || !pin.hashes.empty() || pin.location.column == 0) continue;
    edits.push_back({pin.location, pin.text, (parse_python_version(pin.text) ? "" : "==") + move.to});
  }
}

/// "pin `acme==1.0`, WHY, with `acme-vision==0.3`".
std::string remedy_clause(const std::string& name, const ReleaseSearch& search, const std::string& why) {
  std::vector<std::string> companions;
  companions.reserve(search.fit.companions.size());
  for (const auto& move : search.fit.companions) companions.push_back(code(move.name + "==" + move.to));
  return fmt::format("pin {}, {}{}{}", code(name + "==" + to_string(search.found->version)), why,
                     companions.empty() ? "" : ", together with " + prose_list(companions),
                     search.fit.warnings ? " (" + search.fit.reason + ")" : "");
}

class FixFinder {
 public:
  FixFinder(const Site& site, const WheelScope& scope) : site_(site), scope_(scope) {}

  void add_to(Finding& finding) {
    const Installed* consumer = site_.environment().find(finding.subject);
    if (consumer == nullptr) return;
    const Installed* provider = provider_in(finding);
    std::vector<std::string> remedies;
    std::vector<std::string> vain;
    if (provider != nullptr) {
      const auto& search = searched(*provider, false);
      auto users = search.fit.users;
      std::erase_if(users,
                    [&](const auto& user) { return std::ranges::count(search.fit.companions, user, &Move::name) > 0; });
      const auto why = "the newest release that fits" + (users.empty() ? "" : " " + prose_list(users));
      if (search.found) remedies.push_back(remedy_clause(provider->name, search, why));
      if (!search.found)
        vain.push_back(fmt::format("No other release of {} fits: {}.", provider->name, search.account));
      note(finding, *provider, search);
    }
    // Going back is a fix only for the pin that the change moves.
    const bool newer_only = !scope_.moved.contains(consumer->name);
    const auto& search = searched(*consumer, newer_only);
    const auto ground = provider != nullptr ? provider->label() : "this target";
    if (search.found) {
      remedies.push_back(remedy_clause(consumer->name, search, "which fits " + ground));
    } else {
      vain.push_back(fmt::format("No {} build of {} fits {}: {}.", newer_only ? "newer" : "other", consumer->name,
                                 ground, search.account));
    }
    note(finding, *consumer, search);

    // The loader's own advice on a library, such as a folder to add to its path, is the first thing to try.
    std::vector<std::string> sentences;
    if (!finding.fix.empty() && (provider == nullptr || remedies.empty() || finding.rule == Rule::missing_library))
      sentences.push_back(finding.fix);
    if (!remedies.empty())
      sentences.push_back(capitalized((sentences.empty() ? "" : "or ") + join(remedies, "; or ")) + ".");
    extend(sentences, vain);
    finding.fix = join(sentences, " ");
  }

 private:
  /// The other distribution that the finding blames; null if there is none.
  const Installed* provider_in(const Finding& finding) const {
    auto names = finding.rule == Rule::missing_library ? std::vector{site_.owner_of(finding.library)} : finding.related;
    std::erase_if(names,
                  [&](const std::string& name) { return name == finding.subject || site_.native(name) == nullptr; });
    std::ranges::stable_partition(names, [&](const std::string& name) { return scope_.pinned.contains(name); });
    return names.empty() ? nullptr : site_.environment().find(names.front());
  }

  const ReleaseSearch& searched(const Installed& distribution, bool newer_only) {
    const auto [entry, first] = searches_.try_emplace({distribution.name, newer_only});
    if (first) entry->second = search_releases(site_, distribution, newer_only);
    return entry->second;
  }

  /// The first search that succeeds gives the edits.
  void note(Finding& finding, const Installed& present, const ReleaseSearch& search) const {
    extend(finding.details, search.passed);
    if (!search.found || !finding.suggestions.empty()) return;
    const Target& target = site_.environment().target;
    add_pin_edits(finding.suggestions, target, {present.name, present.version, to_string(search.found->version)});
    if (finding.suggestions.empty()) return;
    for (const auto& move : search.fit.companions) add_pin_edits(finding.suggestions, target, move);
  }

  const Site& site_;
  const WheelScope& scope_;
  std::map<std::pair<std::string, bool>, ReleaseSearch> searches_;
};

}  // namespace

void add_wheel_fixes(std::vector<Finding>& findings, const Site& site, const WheelScope& scope) {
  FixFinder finder(site, scope);
  for (auto& finding : findings) {
    if (finding.severity == Severity::error) finder.add_to(finding);
  }
}

}  // namespace abibot
