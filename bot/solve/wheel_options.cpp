#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/api_tables.hpp"
#include "bot/environment/package_set.hpp"
#include "bot/solve/options.hpp"

namespace abibot {
namespace {

/// Of each of two distributions, this many of the nearest releases are paired.
constexpr std::size_t kPairedReleases = 6;

/// `cu130`, `rocm6.4` or `cpu` at the start of a local label; else empty.
std::string label_device(const std::string& local) {
  for (const std::string_view kind : {"cu", "rocm", "cpu", "xpu"}) {
    if (!local.starts_with(kind)) continue;
    const auto device =
        local.substr(0, local.find_first_not_of(kind == "rocm" ? "0123456789." : "0123456789", kind.size()));
    if (device != "cu") return device;
  }
  return {};
}

/// The distributions whose versions bear on the error: those that it names, and those that decide their versions.
std::vector<const Installed*> parties_to(const Readers& readers, const Situation& situation) {
  const Environment& environment = situation.environment;
  const Finding& error = situation.error;
  std::vector<std::string> names = {error.subject};
  extend(names, error.related);
  if (error.rule == Rule::missing_library)
    names.push_back(PackageSet(readers.python, environment).owner_of(error.library));
  std::vector<const Installed*> parties;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Installed* installed = environment.find(names[i]);
    if (installed == nullptr || has(parties, installed)) continue;
    parties.push_back(installed);
    if (!installed->required_by.empty()) names.push_back(installed->required_by);
    for (const Replacement& replacement : environment.replacements) {
      if (replacement.before.name == installed->name) names.push_back(replacement.by);
    }
  }
  std::erase_if(parties, [](const Installed* each) {
    return each->version.empty() && each->origin != Installed::Origin::pin &&
           each->origin != Installed::Origin::dependency;
  });
  // What the change moves is the first to give way.
  std::ranges::stable_partition(
      parties, [&](const Installed* each) { return situation.is_intended(PinKind::wheel, each->name); });
  return parties;
}

/// The other releases by their distance from the installed one, a newer and an older one in turn.
std::vector<Release> nearest_first(const ReleaseList& list, const Installed& installed,
                                   const std::optional<PythonVersion>& own) {
  auto releases = allowed_releases(list.releases, {}, installed.index.pre || (own && own->prerelease()));
  std::erase_if(releases, [&](const Release& release) { return !release.is_wheel() || release.version == own; });
  const auto middle =
      std::ranges::find_if(releases, [&](const Release& release) { return !own || release.version < *own; });
  return outwards_from(releases, middle, true);
}

/// Of two distributions that must have one version, the release that equals the other's comes first, however far it is.
void lead_with_partner(std::vector<Release>& releases, const Situation& situation, const std::string& name) {
  const Finding& error = situation.error;
  const Installed* partner = situation.environment.find(name == error.subject ? error.entity : error.subject);
  const auto wanted = partner != nullptr ? parse_python_version(partner->version) : std::nullopt;
  std::ranges::stable_partition(releases, [&](const Release& release) {
    return wanted && release.version.without_local() == wanted->without_local();
  });
}

std::string search_sentence(const std::string& name, const ReleaseList& list, std::size_t found) {
  std::vector<std::string> clauses;
  if (!list.looked_in.empty()) {
    clauses.push_back(fmt::format("looked in {} and found {}", prose_list(list.looked_in),
                                  found == 0 ? "no other release" : counted(found, "other release")));
  }
  if (found > kWheelOptionLimit) clauses.push_back(fmt::format("the nearest {} were considered", kWheelOptionLimit));
  for (const auto& failure : list.failures) clauses.push_back(failure.what());
  return fmt::format("For {}: {}.", name, clauses.empty() ? "no index is named" : join(clauses, "; "));
}

}  // namespace

ReleaseList releases_of(const PythonSource& python, const Environment& environment, const std::string& name) {
  const Installed* installed = environment.find(name);
  auto list = python.releases(name, installed != nullptr ? installed->index : IndexOptions(), environment.interpreter);
  const auto version = installed != nullptr ? parse_python_version(installed->version) : std::nullopt;
  const auto own = version ? label_device(version->local) : "";
  const auto cuda = environment.target.cuda_major();
  std::erase_if(list.releases, [&](const Release& release) {
    const auto device = label_device(release.version.local);
    if (device.empty() || device == own) return false;
    // A build for the wrong CUDA has to give way to one with the target's label.
    const bool mends = !cuda.empty() && device.starts_with("cu" + cuda) && !own.starts_with("cu" + cuda);
    return !mends && !(own.empty() && cuda.empty());
  });
  return list;
}

void add_wheel_options(Options& options, const Readers& readers, const Situation& situation) {
  std::vector<Moves> nearest;
  for (const Installed* party : parties_to(readers, situation)) {
    const auto asked = parse_specifier(party->specifier).exact().value_or("");
    const auto own = parse_python_version(party->version.empty() ? asked : party->version);
    const ReleaseList list = releases_of(readers.python, situation.environment, party->name);
    auto releases = nearest_first(list, *party, own);
    // Of the library whose C API is refused, only a release that serves it from another module can help.
    if (const Library* library = readers.config.library_of_wheel(party->name);
        situation.error.rule == Rule::c_api_mismatch && library != nullptr && library->name == situation.error.entity) {
      std::erase_if(releases, [&](const Release& release) {
        return api_module_of(library->api_modules, to_string(release.version)) ==
               api_module_of(library->api_modules, party->version);
      });
    }
    if (situation.error.rule == Rule::version_mismatch) lead_with_partner(releases, situation, party->name);
    options.searched.push_back(search_sentence(party->name, list, releases.size()));
    releases.resize(std::min(releases.size(), kWheelOptionLimit));

    const bool intended = situation.is_intended(PinKind::wheel, party->name);
    Moves& paired = nearest.emplace_back();
    for (const Release& release : releases) {
      Move move{Move::Kind::wheel, party->name, to_string(release.version), targets_of(situation.error), release.file};
      if (party->pin && party->pin->kind == PinKind::wheel) move.anchor = party->pin->location;
      // A change that leaves a range asks for no release of it in particular.
      const bool forward = intended ? asked.empty() && party->file && meets({.version = move.value}, party->specifier)
                                    : own && release.version.without_local() >= own->without_local();
      if (paired.size() < kPairedReleases) paired.push_back(move);
      options.list.push_back({{std::move(move)}, forward ? Preference::forward : Preference::nearest});
    }
  }
  for (std::size_t second = 1; second < nearest.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      for (const Move& one : nearest[first]) {
        for (const Move& other : nearest[second]) options.list.push_back({{one, other}, Preference::pair});
      }
    }
  }
}

}  // namespace abibot
