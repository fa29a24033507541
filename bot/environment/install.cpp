#include "bot/environment/install.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/environment/resolver.hpp"

namespace abibot {
namespace {

/// The install as the resolver takes it: only the pins that apply, and a lock's entries as requests of their own.
Install applicable(Install install, const Interpreter& interpreter) {
  std::erase_if(install.pins,
                [&](const Pin& pin) { return pin.kind != PinKind::wheel || !applies(pin.marker, interpreter); });
  if (!install.locked) return install;
  std::erase_if(install.pins, [](const Pin& pin) { return pin.role != PinRole::lock; });
  for (std::size_t i = 0, count = install.pins.size(); i < count; ++i) {
    Pin request{.name = install.pins[i].name, .location = install.pins[i].location, .no_deps = true};
    install.pins.push_back(std::move(request));
  }
  return install;
}

/// Writes one resolution into the environment.
class InstallRecorder {
 public:
  InstallRecorder(Environment& environment, const Install& install, const Resolution& resolution, Knowledge knowledge)
      : environment_(environment),
        install_(install),
        resolution_(resolution),
        demands_(resolution.demands),
        whole_(knowledge == Knowledge::whole) {}

  void run() {
    std::size_t step = 0;
    for (const auto& [name, distribution] : environment_.distributions) step = std::max(step, distribution.step);
    for (const auto& [name, choice] : resolution_.choices) {
      note_missing_release(choice);
      note_exclusions(choice);
    }
    for (const auto& [name, choice] : resolution_.choices) store(choice, step + 1);
    if (!install_.exact) return;
    std::erase_if(environment_.distributions, [&](const auto& entry) {
      return !resolution_.choices.contains(entry.first) && !entry.second.inherited;
    });
  }

 private:
  /// Declared requirements that no command is seen to install together need not fit each other.
  bool conflicts_fail() const {
    return whole_ && !install_.stands_in && resolution_.outcome == Resolution::Outcome::impossible;
  }

  std::string label_of(const std::string& name) const { return resolution_.choices.at(name).installed.label(); }

  void note_missing_release(const Choice& choice) {
    const Installed& wanted = choice.installed;
    if (!choice.unobtainable || !whole_) return;
    std::vector<std::string> dependents;
    for (const Demand& demand : demands_.on(wanted.name)) {
      if (!demand.by.empty()) add_once(dependents, demand.by);
    }
    const bool by_pins_alone =
        wanted.origin == Installed::Origin::pin && resolution_.outcome == Resolution::Outcome::solved;
    if (!dependents.empty() && !by_pins_alone && !conflicts_fail()) return;
    const auto asker = wanted.required_by.empty() ? "" : ", which " + label_of(wanted.required_by) + " requires";
    environment_.failures.push_back({FailedStep::Reason::no_release, wanted.name, dependents, wanted.pin->location,
                                     code(wanted.name + wanted.specifier) + asker, wanted.problem->what()});
  }

  /// The requirements that exclude what is installed now, or what was installed before.
  void note_exclusions(const Choice& choice) {
    const Installed& chosen = choice.installed;
    const auto& demands = demands_.on(chosen.name);
    const Installed* before = environment_.find(chosen.name);
    const auto moves_it = [&](const Demand& demand) {
      return demand.by.empty() && (!demand.requirement.url.empty() || !meets(*before, demand.requirement.specifier));
    };
    bool pushed_out = before != nullptr && !choice.kept && std::ranges::none_of(demands, moves_it);
    const bool overridden = demands_.is_overridden(chosen.name);
    for (const auto& demand : demands) {
      // An override replaces requirements, but constraints and other overrides still hold.
      if (overridden && demand.asks()) continue;
      const auto& specifier = demand.requirement.specifier;
      if (!meets(chosen, specifier)) {
        note_conflict(chosen, demand);
      } else if (!overridden && pushed_out && !meets(*before, specifier)) {
        environment_.replacements.push_back({*before, demand.by, specifier});
        pushed_out = false;
      }
    }
  }

  void note_conflict(const Installed& chosen, const Demand& demand) {
    const bool pinned = demand.by.empty();
    const auto& specifier = demand.requirement.specifier;
    if (!pinned) environment_.replacements.push_back({chosen, demand.by, specifier, true});
    // Two pins that no version meets fail whatever is installed.
    const std::string asked = specifier_of(demands_.binding(chosen.name));
    const bool pins_clash = pinned && !install_.stands_in && !meets({.specifier = asked}, specifier);
    if (!pins_clash && !conflicts_fail()) return;
    FailedStep failure{FailedStep::Reason::conflict,
                       chosen.name,
                       {},
                       demand.pin->location,
                       code(chosen.name + (pins_clash ? asked : chosen.specifier))};
    failure.detail = fmt::format("{} requires {}", pinned ? code(to_string(demand.pin->location)) : label_of(demand.by),
                                 code(chosen.name + specifier));
    for (const Demand& other : demands_.on(chosen.name)) {
      if (!other.by.empty() && !other.requirement.specifier.empty()) add_once(failure.dependents, other.by);
    }
    environment_.failures.push_back(std::move(failure));
  }

  void store(const Choice& choice, std::size_t step) {
    Installed installed = choice.installed;
    const auto demands = demands_.binding(installed.name);
    const auto pin = std::ranges::find_if(demands, [](const Demand& demand) { return demand.by.empty(); });
    if (choice.kept && pin != demands.end() && !installed.is_pinned()) {
      installed.pin = *pin->pin;
      installed.index = pin->pin->index;
    }
    if (choice.kept) installed.specifier = joined_specifiers({installed.specifier, specifier_of(demands)});
    if (!choice.kept) installed.step = step;

    const auto extras = demands_.extras_of(installed.name);
    std::vector<Requirement> requirements;
    for (const auto& requirement : choice.declared) {
      const bool from_before = std::ranges::any_of(installed.requirements, [&](const Requirement& known) {
        return known.name == requirement.name && known.marker == requirement.marker;
      });
      if (from_before || applies(requirement.marker, environment_.interpreter, extras))
        requirements.push_back(requirement);
    }
    installed.requirements = std::move(requirements);
    environment_.distributions[choice.installed.name] = std::move(installed);
  }

  Environment& environment_;
  const Install& install_;
  const Resolution& resolution_;
  const Demands& demands_;
  bool whole_;
};

/// A lock lists dependencies beside what is requested. Gives each of those its dependent.
void name_dependents(Environment& environment, const Install& install) {
  Names entries;
  for (const Pin& pin : install.pins) {
    if (pin.role == PinRole::lock) entries.insert(pin.name);
  }
  std::vector<std::string> reached;
  for (const Pin& pin : install.pins) {
    if (pin.role == PinRole::requirement && entries.erase(pin.name) > 0) reached.push_back(pin.name);
  }
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const Installed* dependent = environment.find(reached[i]);
    if (dependent == nullptr) continue;
    for (const Requirement& requirement : dependent->requirements) {
      const auto found = environment.distributions.find(requirement.name);
      if (entries.erase(requirement.name) == 0 || found == environment.distributions.end()) continue;
      reached.push_back(requirement.name);
      if (found->second.origin != Installed::Origin::pin) continue;
      found->second.origin = Installed::Origin::dependency;
      found->second.required_by = dependent->name;
    }
  }
}

}  // namespace

void run_install(const PythonSource& python, Environment& environment, const Install& install, const Location& location,
                 Knowledge knowledge) {
  const auto leave_unchecked = [&](const Error& error) {
    environment.unchecked.push_back(
        unchecked_by(error, {Subject::Kind::step, location.file}, "the install at " + code(to_string(location))));
  };
  try {
    const Install wanted = applicable(install, environment.interpreter);
    const Resolution resolution = resolve(python, environment, wanted);
    InstallRecorder(environment, wanted, resolution, knowledge).run();
    if (install.locked) name_dependents(environment, install);

    if (resolution.outcome == Resolution::Outcome::abandoned) {
      leave_unchecked(Error(
          fmt::format("no releases that fit each other were found within the limit of {} steps back", kBacktrackLimit),
          Error::Kind::limit));
    } else if (resolution.outcome != Resolution::Outcome::solved && environment.failures.empty() &&
               !install.stands_in) {
      leave_unchecked(Error("its requirements exclude each other, as far as they could be seen", Error::Kind::opaque));
    }
  } catch (const Error& error) {
    leave_unchecked(error);
  }
}

}  // namespace abibot
