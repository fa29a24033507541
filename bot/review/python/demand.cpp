#include "bot/review/python/demand.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "abibot/package.hpp"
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

void offer_url(Offer& offer, const std::string& url, const Interpreter& interpreter) {
  try {
    const auto file = lower(url).starts_with("http") ? remote_wheel(url) : ReleaseFile();
    const auto wheel = parse_wheel_file_name(file.filename);
    if (!wheel) throw Error(fmt::format("{} is no wheel on a web server, and abibot builds nothing", display_url(url)));
    if (!tag_rank(*wheel, interpreter)) {
      throw Error(
          fmt::format("{} is not for Python {} on {}", file.filename, interpreter.python, interpreter.platform));
    }
    offer.releases = {{wheel->version, file}};
  } catch (const Error& error) {
    offer.wanted.problem = error.what();
  }
}

void offer_listed(Offer& offer, const PythonSource& python, const Interpreter& interpreter,
                  const std::vector<Demand>& demands) {
  auto& wanted = offer.wanted;
  const auto specifier = parse_specifier(wanted.specifier);
  const auto& list = python.releases(wanted.name, wanted.index, interpreter, pinned_hashes(demands));
  offer.releases = allowed_releases(list.releases, specifier, wanted.index.pre);
  offer.settled = list.failures.empty() && !(list.releases.empty() && list.for_others.empty());
  if (const auto locked = std::ranges::find_if(demands, is_lock_entry); locked != demands.end()) {
    // `==2.9.1` also allows `2.9.1+cpu`, but a lock entry is the whole version.
    std::ranges::stable_partition(offer.releases, [version = parse_python_version(locked->pin->text)](
                                                      const Release& release) { return release.version == version; });
  }
  if (offer.releases.empty()) {
    wanted.problem = why_no_release(list, specifier, interpreter);
  } else if (!list.failures.empty() && !specifier.exact()) {
    wanted.problem = list.failures.front().what() + "; it may hold another release";
  }
}

}  // namespace

Demand demand_of(const Pin& pin) {
  const std::string text(trim(pin.text));
  return {{pin.name, pin.extras, parse_python_version(text) ? "==" + text : text, pin.url}, &pin};
}

std::string specifier_of(const std::vector<Demand>& demands) {
  std::vector<std::string> parts;
  for (const auto& demand : demands) {
    const std::string& text = demand.requirement.specifier;
    // A git tag's `v` is no part of the version.
    if (!text.empty()) add_once(parts, text.starts_with("==v") ? "==" + text.substr(3) : text);
  }
  return join(parts, ",");
}

bool meets(const Installed& distribution, const std::string& specifier) {
  if (specifier.empty()) return true;
  const auto version = parse_python_version(distribution.version);
  return version ? parse_specifier(specifier).allows(*version)
                 : overlap(parse_specifier(specifier), parse_specifier(distribution.specifier));
}

bool applies(const std::string& marker, const Interpreter& interpreter, const std::vector<std::string>& extras) {
  try {
    return marker_holds(marker, {interpreter.python, interpreter.platform, extras});
  } catch (const Error&) {
    return false;
  }
}

std::vector<Requirement> declared_requirements(const PythonSource& python, const Installed& distribution) {
  if (distribution.preinstalled) return parse_requirements(distribution.preinstalled->requires_dist);
  // A wheel that stands in for a stated version may have other dependencies than the image's own build.
  if (!distribution.file || distribution.origin == Installed::Origin::stated) return {};
  return parse_requirements(python.requires_dist(*distribution.file));
}

Offer offer_for(const PythonSource& python, const Interpreter& interpreter, const std::vector<Demand>& demands) {
  const Demand& lead = leading_demand(demands);
  const Demand& first = *std::ranges::find_if(demands, &Demand::asks);
  Offer offer{{.name = lead.requirement.name,
               .specifier = specifier_of(demands),
               .origin = first.by.empty() ? Installed::Origin::pin : Installed::Origin::dependency,
               .pin = *lead.pin,
               .required_by = first.by,
               .index = index_of(demands)}};
  const auto direct = std::ranges::find_if(demands, [](const Demand& each) { return !each.requirement.url.empty(); });
  if (direct != demands.end()) {
    offer_url(offer, direct->requirement.url, interpreter);
  } else {
    offer_listed(offer, python, interpreter, demands);
  }
  return offer;
}

Installed installed_from(const Offer& offer, const Release& release, const std::vector<Demand>& demands) {
  Installed installed = offer.wanted;
  installed.version = to_string(release.version);
  const auto place = code(to_string(installed.pin->location));
  installed.evidence = fmt::format(
      "{} is {}, chosen for {} {}.", installed.label(), code(release.file.filename),
      code(installed.name + installed.specifier),
      installed.pin->name == installed.name ? "at " + place : "as a dependency of " + installed.required_by);
  const auto hashes = pinned_hashes(demands);
  const auto& declared = release.file.hashes;
  if (!release.is_wheel()) {
    installed.problem = "it has only a source archive for this target, and abibot builds nothing";
  } else if (!hashes.empty() && !declared.empty() && !has(hashes, declared.front())) {
    installed.problem = fmt::format("its source declares the hash {}, which {} does not list", declared.front(), place);
  } else {
    installed.file = release.file;
    if (declared.empty()) installed.file->hashes = hashes;
  }
  return installed;
}

}  // namespace abibot
