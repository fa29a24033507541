#include "bot/environment/candidates.hpp"

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

bool is_lock_entry(const Demand& demand) {
  return demand.by.empty() && demand.pin->role == PinRole::lock;
}

/// The demand to point at: a pin that gives one version, else a range, else one that asks, else the first dependency.
const Demand& leading_demand(const std::vector<Demand>& demands) {
  return *std::ranges::min_element(demands, {}, [](const Demand& demand) {
    const bool vague = demand.requirement.specifier.empty() && demand.requirement.url.empty();
    const bool range = demand.requirement.url.empty() && !demand.requirement.specifier.starts_with("==");
    return std::tuple(!demand.by.empty() || (vague && !demand.asks()), vague, range, !demand.asks());
  });
}

/// A lock file says where a package came from. Otherwise it is looked for where the first pin that leads to it says.
const IndexOptions& index_of(const std::vector<Demand>& demands) {
  const auto locked = std::ranges::find_if(demands, is_lock_entry);
  return (locked != demands.end() ? locked : std::ranges::find_if(demands, &Demand::asks))->pin->index;
}

std::vector<std::string> pinned_hashes(const std::vector<Demand>& demands) {
  std::vector<std::string> hashes;
  for (const auto& demand : demands) {
    if (demand.by.empty()) extend(hashes, demand.pin->hashes);
  }
  return hashes;
}

void list_address(Candidates& candidates, const std::string& url, const Environment& environment) {
  const Interpreter& interpreter = environment.interpreter;
  try {
    const auto file = lower(url).starts_with("http") ? remote_wheel(url) : ReleaseFile();
    const auto wheel = parse_wheel_file_name(file.filename);
    if (!wheel) {
      candidates.wanted.origin = Installed::Origin::built;
      throw Error(fmt::format("{} is no wheel on a web server, and abibot builds nothing", display_url(url)),
                  Error::Kind::opaque);
    }
    if (!tag_rank(*wheel, interpreter)) {
      candidates.complete = candidates.listed = !environment.python_guessed;
      throw Error(fmt::format("{} is not for Python {} on {}", file.filename, interpreter.python, interpreter.platform),
                  Error::Kind::absent);
    }
    candidates.releases = {{wheel->version, file}};
    candidates.complete = candidates.listed = true;
  } catch (const Error& error) {
    candidates.wanted.problem = error;
  }
}

void order_releases(std::vector<Release>& releases, Installer installer, const IndexOptions& index) {
  // Where a bound names a pre-release, pip takes the newest of all, and uv still prefers a stable one.
  const bool stable_first = installer == Installer::uv && !index.pre;
  std::ranges::stable_sort(releases, {}, [&](const Release& release) {
    return std::tuple(index.prefer_binary && !release.is_wheel(), release.priority,
                      stable_first && release.version.prerelease());
  });
}

void list_releases(Candidates& candidates, const PythonSource& python, const Environment& environment,
                   const std::vector<Demand>& demands) {
  auto& wanted = candidates.wanted;
  auto& releases = candidates.releases;
  const auto specifier = parse_specifier(wanted.specifier);
  const auto hashes = pinned_hashes(demands);
  const auto& list = python.releases(wanted.name, wanted.index, environment.interpreter, hashes);
  const auto allowed = [&](const PythonVersion& version) { return specifier.allows(version); };

  releases = allowed_releases(list.releases, specifier, wanted.index.pre);
  candidates.listed = !list.releases.empty() || !list.for_others.empty();
  candidates.complete = list.failures.empty() && !list.looked_in.empty() &&
                        !(environment.python_guessed && std::ranges::any_of(list.for_others, allowed));
  if (const auto locked = std::ranges::find_if(demands, is_lock_entry); locked != demands.end()) {
    // `==2.9.1` also allows `2.9.1+cpu`, but a lock entry is the whole version.
    const auto version = parse_python_version(locked->pin->text);
    std::ranges::stable_partition(releases, [&](const Release& release) { return release.version == version; });
  }

  if (releases.empty()) {
    wanted.problem = Error(why_no_release(list, specifier, environment.interpreter), list.failure_kind());
    return;
  }
  // Even for an exact version the source that failed may have another build. Only a hash rules that out.
  const auto& declared = releases.front().file.hashes;
  if (!list.failures.empty() && (declared.empty() || !has(hashes, declared.front()))) {
    wanted.problem = Error(list.failures.front().what() + "; it may hold another release", list.failure_kind());
  }
}

}  // namespace

Demand demand_of(const Pin& pin) {
  const std::string text(trim(pin.text));
  return {{pin.name, pin.extras, parse_python_version(text) ? "==" + text : text, pin.url}, &pin};
}

std::string joined_specifiers(const std::vector<std::string>& specifiers) {
  std::vector<std::string> clauses;
  for (const auto& specifier : specifiers) {
    for (const auto clause : split(specifier, ',')) {
      // A git tag's `v` is no part of the version.
      if (!clause.empty())
        add_once(clauses, clause.starts_with("==v") ? "==" + std::string(clause.substr(3)) : std::string(clause));
    }
  }
  return join(clauses, ",");
}

std::string specifier_of(const std::vector<Demand>& demands) {
  std::vector<std::string> specifiers;
  specifiers.reserve(demands.size());
  for (const auto& demand : demands) specifiers.push_back(demand.requirement.specifier);
  return joined_specifiers(specifiers);
}

std::vector<Requirement> declared_requirements(const PythonSource& python, const Installed& distribution) {
  if (distribution.package) return parse_requirements(distribution.package->requires_dist);
  // A wheel that stands in for a stated version may have other dependencies than the image's own build.
  if (!distribution.file || distribution.origin == Installed::Origin::stated) return {};
  return parse_requirements(python.requires_dist(*distribution.file));
}

Candidates candidates_for(const PythonSource& python, const Environment& environment, Installer installer,
                          const std::vector<Demand>& demands) {
  const Demand& lead = leading_demand(demands);
  const Demand& first = *std::ranges::find_if(demands, &Demand::asks);
  Candidates candidates{{.name = lead.requirement.name,
                         .specifier = specifier_of(demands),
                         .origin = first.by.empty() ? Installed::Origin::pin : Installed::Origin::dependency,
                         .pin = *lead.pin,
                         .required_by = first.by,
                         .index = index_of(demands)}};
  const auto direct = std::ranges::find_if(demands, [](const Demand& each) { return !each.requirement.url.empty(); });
  if (direct != demands.end()) {
    list_address(candidates, direct->requirement.url, environment);
  } else {
    list_releases(candidates, python, environment, demands);
    order_releases(candidates.releases, installer, candidates.wanted.index);
  }
  return candidates;
}

Installed installed_from(const Candidates& candidates, const Release& release, const std::vector<Demand>& demands) {
  Installed installed = candidates.wanted;
  installed.version = to_string(release.version);
  const auto place = code(to_string(installed.pin->location));
  installed.evidence =
      fmt::format("{} is {}, chosen for {} {}.", installed.label(), code(release.file.filename),
                  code(installed.name + installed.specifier),
                  installed.is_pinned() ? "at " + place : "as a dependency of " + installed.required_by);
  const auto hashes = pinned_hashes(demands);
  const auto& declared = release.file.hashes;
  if (!release.is_wheel()) {
    installed.origin = Installed::Origin::built;
    if (installed.problem) return installed;
    installed.problem =
        Error("it has only a source archive for this target, and abibot builds nothing", Error::Kind::opaque);
  } else if (!hashes.empty() && !declared.empty() && !has(hashes, declared.front())) {
    installed.problem =
        Error(fmt::format("its source declares the hash {}, which {} does not list", declared.front(), place));
  } else {
    installed.file = release.file;
    if (declared.empty()) installed.file->hashes = hashes;
  }
  return installed;
}

}  // namespace abibot
