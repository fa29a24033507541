#include "bot/environment/prefetch.hpp"

#include <algorithm>
#include <map>

#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// For each dependency, the pin that led to it, whose index it is looked for in.
using RootPins = std::map<std::string, std::string>;

std::string interpreter_key(const Interpreter& interpreter) {
  return join({interpreter.python, interpreter.platform, interpreter.glibc}, " ");
}

}  // namespace

void Prefetcher::fetch(const std::vector<std::string>& names) {
  if (python_.sources().settings.offline) return;
  for (const auto& name : names) add(demands_.binding(name));
  if (!std::exchange(started_, true)) add_remembered();
  queue_.run();
}

void Prefetcher::add(std::vector<Demand> demands) {
  const auto asking = std::ranges::find_if(demands, &Demand::asks);
  if (asking == demands.end() || added_ > kDistributionLimit || !needs_sources_(demands)) return;
  std::string key = interpreter_key(environment_.interpreter) + encode(asking->pin->index);
  for (const Demand& demand : demands) {
    const Requirement& asked = demand.requirement;
    key += join({asked.name, join(asked.extras, ","), asked.specifier, asked.url}, "\n");
  }
  if (!python_.is_first_to_fetch(key)) return;
  ++added_;
  queue_.add([this, demands = std::move(demands)] {
    try {
      add_dependencies(demands);
    } catch (const Error&) {
      return;
    }
  });
}

void Prefetcher::add_dependencies(const std::vector<Demand>& demands) {
  const auto candidates = candidates_for(python_, environment_, install_.installer, demands);
  if (candidates.releases.empty()) return;
  const Installed likeliest = installed_from(candidates, candidates.releases.front(), demands);
  const auto declared = declared_requirements(python_, likeliest);
  for (const Demand& demand : demands) {
    if (!demand.asks() || (demand.by.empty() && demand.pin->no_deps)) continue;
    for (const Requirement& requirement : declared) {
      if (!applies(requirement.marker, environment_.interpreter, demand.requirement.extras)) continue;
      auto below = demands_.binding(requirement.name);
      const bool replaced = demands_.is_overridden(requirement.name);
      below.push_back({replaced ? Requirement{requirement.name} : requirement, demand.pin, likeliest.name});
      add(std::move(below));
    }
  }
}

void Prefetcher::add_remembered() {
  std::map<std::string, const Pin*> pins;
  std::string key = "python-dependencies/1/" + interpreter_key(environment_.interpreter);
  for (const Pin& pin : install_.pins) {
    pins.emplace(pin.name, &pin);
    key += "\n" + pin.name + encode(pin.index);
  }
  if (!python_.is_first_to_fetch(key)) return;
  cache_key_ = key;
  const auto stored = python_.sources().cache.get(key);
  for (const auto& [name, root] : stored ? decode<RootPins>(*stored) : RootPins()) {
    const auto pin = pins.find(root);
    if (pin == pins.end() || !needs_sources_({{Requirement{name}, pin->second, root}})) continue;
    queue_.add([this, wanted = name, index = &pin->second->index] {
      python_.releases(wanted, *index, environment_.interpreter);
    });
  }
}

void Prefetcher::remember(const Resolution& resolution) const {
  if (cache_key_.empty()) return;
  RootPins roots;
  for (const auto& [name, choice] : resolution.choices) {
    const Installed& installed = choice.installed;
    const auto& demands = resolution.demands.on(name);
    const bool by_url = std::ranges::any_of(demands, [](const Demand& each) { return !each.requirement.url.empty(); });
    if (!choice.kept && !by_url && installed.origin == Installed::Origin::dependency)
      roots.emplace(name, std::ranges::find_if(demands, &Demand::asks)->pin->name);
  }
  if (!roots.empty()) python_.sources().cache.put(cache_key_, encode(roots));
}

}  // namespace abibot
