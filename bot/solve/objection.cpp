#include "bot/solve/objection.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/check.hpp"
#include "bot/solve/obstacle.hpp"

namespace abibot {
namespace {

/// A distribution as it would be after the option's moves.
Installed after_moves(const PythonSource& python, const Proposal& option, const Environment& environment,
                      const Installed& present) {
  const auto move = std::ranges::find(option.moves, present.name, &Move::name);
  if (move == option.moves.end() || !move->file) return present;
  Installed moved{.name = move->name, .version = move->value, .file = move->file};
  moved.requirements = parse_requirements(python.requires_dist(*move->file));
  std::erase_if(moved.requirements,
                [&](const Requirement& each) { return !applies(each.marker, environment.interpreter); });
  return moved;
}

std::string unmet_requirement(const Installed& dependent, const Installed& other) {
  for (const Requirement& requirement : dependent.requirements) {
    if (requirement.name != other.name || meets(other, requirement.specifier)) continue;
    return fmt::format("{} requires {}", dependent.label(), code(other.name + requirement.specifier));
  }
  return {};
}

bool is_same_build(const PythonSource& python, const Installed& present, const ReleaseFile& other) {
  return present.file && python.requires_dist(*present.file) == python.requires_dist(other) &&
         python.binaries_digest(*present.file) == python.binaries_digest(other);
}

std::string requirement_objection(const PythonSource& python, const Proposal& option, const Environment& environment,
                                  Names fixed) {
  for (const Move& move : option.moves) fixed.insert(move.name);
  for (const Move& move : option.moves) {
    const Installed& present = *environment.find(move.name);
    const Installed moved = after_moves(python, option, environment, present);
    for (const auto& name : fixed) {
      const Installed* other = environment.find(name);
      if (other == nullptr || name == move.name) continue;
      // What does not hold today, as after `--no-deps`, is no reason against another release.
      if (!unmet_requirement(present, *other).empty() && present.is_pinned() && present.pin->no_deps) continue;
      const Installed fixed_one = after_moves(python, option, environment, *other);
      if (auto clause = unmet_requirement(moved, fixed_one); !clause.empty()) return clause;
      if (other->is_pinned() && other->pin->no_deps) continue;
      if (auto clause = unmet_requirement(fixed_one, moved); !clause.empty()) return clause;
    }
  }
  return {};
}

std::string symbol_objection(const PythonSource& python, const Proposal& option, const Situation& situation) {
  const Environment& environment = situation.environment;
  const Installed* subject = environment.find(situation.error.subject);
  const auto moves = [&](const std::string& name) { return std::ranges::count(option.moves, name, &Move::name) > 0; };
  if (subject == nullptr || situation.error.object.empty()) return {};
  const Installed consumer = after_moves(python, option, environment, *subject);
  for (const auto& name : situation.error.related) {
    const Installed* present = environment.find(name);
    if (present == nullptr || (!moves(name) && !moves(subject->name))) continue;
    const Installed provider = after_moves(python, option, environment, *present);
    // A release that requires another provider brings that along.
    if (!unmet_requirement(consumer, provider).empty()) continue;
    const auto user = package_of(python, consumer);
    const auto library = package_of(python, provider);
    if (const auto finding = user && library ? rule_out(*user, *library) : std::nullopt)
      return obstacle_clause(*finding);
  }
  return {};
}

}  // namespace

std::string objection_to(const PythonSource& python, const Proposal& option, const Situation& situation,
                         const Names& held) {
  const Environment& environment = situation.environment;
  const auto is_listed_wheel = [&](const Move& move) { return move.file && environment.find(move.name) != nullptr; };
  if (option.preference == Preference::revert || !std::ranges::all_of(option.moves, is_listed_wheel)) return {};
  try {
    if (auto clause = requirement_objection(python, option, environment, held); !clause.empty()) return clause;
    for (const Move& move : option.moves) {
      const Installed& present = *environment.find(move.name);
      const bool by_version =
          situation.error.rule == Rule::unresolvable || situation.error.rule == Rule::version_mismatch;
      if (!by_version && is_same_build(python, present, *move.file)) {
        return fmt::format("it holds the same binaries and requirements as {}", present.version);
      }
    }
    return symbol_objection(python, option, situation);
  } catch (const Error& error) {
    return fmt::format("it could not be read ({})", error.what());
  }
}

}  // namespace abibot
