#include "bot/solve/obstacle.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"

namespace abibot {

std::string obstacle_clause(const Finding& finding) {
  const auto object = code(finding.object);
  if (finding.object.empty()) return finding.headline;
  if (finding.rule == Rule::missing_library) return fmt::format("{} misses {}", object, code(finding.library));
  if (finding.rule == Rule::missing_version) {
    return fmt::format("{} misses version {} of {}", object, code(finding.version), code(finding.library));
  }
  if (finding.rule != Rule::missing_symbol) return finding.headline;
  auto clause =
      fmt::format("{} misses {}", object, code(shorten(finding.entity.empty() ? finding.symbol : finding.entity, 200)));
  if (!finding.differences.empty()) {
    const auto& [parameter, needed, provided, name, kind] = finding.differences.front();
    if (parameter > 0 && !needed.empty() && !provided.empty()) {
      clause += fmt::format(", whose parameter {} is {}, not {}", parameter, code(provided), code(needed));
    }
  }
  return clause;
}

std::vector<Finding> unmet_requirements(const Judgement& judgement, const Moves& moves) {
  const auto is_moved = [&](const std::string& name) {
    return std::ranges::any_of(moves,
                               [&](const Move& move) { return move.kind == Move::Kind::wheel && move.name == name; });
  };
  std::vector<Finding> unmet;
  for (const auto& [target, environments] : judgement.environments) {
    for (const Environment& environment : environments) {
      for (const auto& [name, dependent] : environment.distributions) {
        for (const Requirement& requirement : dependent.requirements) {
          const Installed* required = environment.find(requirement.name);
          if (required == nullptr || (!is_moved(name) && !is_moved(required->name))) continue;
          if (meets(*required, requirement.specifier) || (dependent.is_pinned() && dependent.pin->no_deps)) continue;
          unmet.push_back({.rule = Rule::unresolvable,
                           .targets = {target},
                           .subject = required->name,
                           .related = {name},
                           .headline = fmt::format("{} requires {}", dependent.label(),
                                                   code(required->name + requirement.specifier)),
                           .entity = name});
        }
      }
    }
  }
  return unmet;
}

}  // namespace abibot
