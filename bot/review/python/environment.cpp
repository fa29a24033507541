#include "bot/review/python/environment.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/review/python/demand.hpp"
#include "bot/review/python/resolver.hpp"

namespace abibot {
namespace {

/// A stated version is read from the sources' wheel of that version.
void find_stand_in(const PythonSource& python, const Interpreter& interpreter, Installed& stated) {
  const auto version = parse_python_version(stated.version);
  const auto& releases = python.releases(stated.name, {}, interpreter).releases;
  const auto same = std::ranges::find_if(
      releases, [&](const Release& release) { return release.version == version && release.is_wheel(); });
  if (same == releases.end()) {
    stated.problem = "the image is only stated to ship it, and no source has a wheel of that version";
    return;
  }
  stated.file = same->file;
  stated.evidence += fmt::format(" {} stands in for its {}.", code(same->file.filename), stated.name);
}

void add_preinstalled(const PythonSource& python, Environment& environment) {
  const Runtime& runtime = environment.runtime;
  for (const auto& [name, version] : runtime.versions) {
    auto& installed = environment.distributions[name] = {.name = name,
                                                         .version = version,
                                                         .origin = Installed::Origin::stated,
                                                         .evidence = runtime.evidence,
                                                         .pin = environment.target.image};
    const Package* package = runtime.image ? runtime.image->find(name) : nullptr;
    if (package == nullptr) {
      find_stand_in(python, environment.interpreter, installed);
      continue;
    }
    installed.origin = Installed::Origin::image;
    installed.preinstalled = {runtime.image, package};
    installed.requirements = parse_requirements(package->requires_dist);
    std::erase_if(installed.requirements, [&](const Requirement& requirement) {
      return !applies(requirement.marker, environment.interpreter);
    });
  }
}

/// A library's wheel pin also sets the version of its other wheels.
std::vector<Pin> sibling_constraints(const Config& config, const std::vector<const Pin*>& pins) {
  std::vector<Pin> constraints;
  for (const Pin* pin : pins) {
    const Library* library = config.library_of_wheel(pin->name);
    if (library == nullptr || pin->role != PinRole::requirement || pin->text.empty() || !pin->url.empty()) continue;
    for (const auto& wheel : library->wheels) {
      if (std::ranges::count(pins, wheel, &Pin::name) > 0) continue;
      constraints.push_back({.name = wheel,
                             .text = pin->text,
                             .location = pin->location,
                             .library = pin->library,
                             .role = PinRole::constraint,
                             .step = pin->step});
    }
  }
  return constraints;
}

void install_steps(const PythonSource& python, Environment& environment, const std::vector<const Pin*>& pins) {
  std::set<int> steps;
  for (const Pin* pin : pins) {
    if (pin->role == PinRole::requirement) steps.insert(pin->step);
  }
  for (const int step : steps) {
    auto together = pins;
    std::erase_if(together, [&](const Pin* pin) {
      return pin->role != PinRole::lock && pin->step != step && steps.contains(pin->step);
    });
    install_together(python, environment, together);
  }
}

/// Where some metadata is unknown, a lock file still tells which of the catalogue's wheels it leads to.
std::vector<Pin> locked_behind_unknown(const Environment& environment, const std::vector<const Pin*>& pins) {
  std::vector<Pin> locked;
  const auto unknown = [](const auto& entry) { return !entry.second.file && !entry.second.preinstalled; };
  if (std::ranges::none_of(environment.distributions, unknown)) return locked;
  for (const Pin* pin : pins) {
    if (pin->role != PinRole::lock || pin->library.empty() || environment.find(pin->name) != nullptr) continue;
    locked.emplace_back(*pin).role = PinRole::requirement;
    locked.back().no_deps = true;
  }
  return locked;
}

std::vector<const Pin*> addresses_of(const std::vector<Pin>& pins) {
  std::vector<const Pin*> addresses;
  addresses.reserve(pins.size());
  for (const auto& pin : pins) addresses.push_back(&pin);
  return addresses;
}

}  // namespace

const Installed* Environment::find(const std::string& name) const {
  const auto found = distributions.find(name);
  return found != distributions.end() ? &found->second : nullptr;
}

const Installed* Environment::wheel_of(const Library& library) const {
  const auto suffix = "-cu" + cuda_major_of(target, runtime);
  const Installed* first = nullptr;
  for (const auto& wheel : library.wheels) {
    const Installed* installed = find(wheel);
    if (installed != nullptr && wheel.ends_with(suffix)) return installed;
    if (first == nullptr) first = installed;
  }
  return first;
}

Interpreter interpreter_of(const Target& target, const Runtime& runtime) {
  Interpreter interpreter{.platform = target.platform};
  if (runtime.image) {
    interpreter.glibc = runtime.image->glibc;
    if (!runtime.image->python.empty()) interpreter.python = runtime.image->python;
  }
  if (!target.python.empty()) interpreter.python = target.python;
  return interpreter;
}

Environment install(const PythonSource& python, const Target& target, const Runtime& runtime) {
  Environment environment{target, runtime, interpreter_of(target, runtime)};
  add_preinstalled(python, environment);
  auto pins = addresses_of(target.pins);
  std::erase_if(pins, [&](const Pin* pin) {
    return pin->kind != PinKind::wheel || !applies(pin->marker, environment.interpreter);
  });
  const auto constraints = sibling_constraints(python.sources().config, pins);
  extend(pins, addresses_of(constraints));
  try {
    install_steps(python, environment, pins);
    const auto locked = locked_behind_unknown(environment, pins);
    install_steps(python, environment, addresses_of(locked));
  } catch (const Error& error) {
    for (const Pin* pin : pins) {
      if (pin->role != PinRole::requirement) continue;
      environment.distributions[pin->name] = {.name = pin->name, .pin = *pin, .problem = error.what()};
    }
  }
  std::vector<const Installed*> all;
  all.reserve(environment.distributions.size());
  for (const auto& [name, distribution] : environment.distributions) all.push_back(&distribution);
  environment.unchecked = unread_wheels(all);
  return environment;
}

std::vector<Unchecked> unread_wheels(const std::vector<const Installed*>& distributions) {
  std::map<std::string, std::vector<std::string>> by_cause;
  for (const Installed* distribution : distributions) {
    if (!distribution->problem.empty()) by_cause[distribution->problem].push_back(code(distribution->label()));
  }
  std::vector<Unchecked> items;
  items.reserve(by_cause.size());
  for (const auto& [cause, names] : by_cause) {
    items.push_back({(names.size() == 1 ? "the wheel " : "the wheels ") + prose_list(names, "and", 4), cause});
  }
  return items;
}

std::shared_ptr<const Package> package_of(const PythonSource& python, const Installed& distribution) {
  return distribution.file ? python.open(*distribution.file) : distribution.preinstalled;
}

}  // namespace abibot
