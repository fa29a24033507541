#include "bot/environment/resolver.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "bot/environment/prefetch.hpp"

namespace abibot {
namespace {

/// After this many requirements were ignored one by one, all that conflict are.
constexpr std::size_t kMostRounds = 32;
/// uv lets a dependent overrule an earlier choice once that has cost it this many releases. pip does so at once.
constexpr int kUvConflictThreshold = 5;

/// Why a branch of the search has no solution.
struct Conflict {
  /// Only another version of one of these can help.
  Names causes;
  /// The requirement to ignore if none does: that of `dependent` on `name`. Without one, `name` has no matching
  /// release.
  std::string dependent;
  std::string name;
  /// No release that could have helped was out of sight.
  bool proven = true;
  /// `name` is to be decided anew, with the dependent's wish in mind.
  bool overrules = false;
};

/// One name on the search's stack.
struct Decision {
  std::string name;
  std::size_t mark = 0;
  std::vector<Demand> demands;
  /// What is installed, until it has been tried. Sources are asked only when it will not do.
  const Installed* present = nullptr;
  std::optional<Candidates> candidates;
  std::size_t tried = 0;
  /// The first conflict that a choice met, with the causes of all.
  std::optional<Conflict> conflict;
};

class Resolver {
 public:
  Resolver(const PythonSource& python, const Environment& environment, const Install& install)
      : python_(python), environment_(environment), install_(install), demands_(install) {}

  Resolution run() && {
    for (const Pin& pin : install_.pins) {
      if (pin.role != PinRole::lock) demands_.add(demand_of(pin));
    }
    auto outcome = Resolution::Outcome::solved;
    for (std::size_t round = 1; const auto conflict = search(); ++round) {
      const bool abandoned = steps_back_ > kBacktrackLimit;
      if (round == 1) outcome = conflict->proven ? Resolution::Outcome::impossible : Resolution::Outcome::undecided;
      if (round == 1 && abandoned) outcome = Resolution::Outcome::abandoned;
      demands_.ignore(conflict->dependent, conflict->name);
      if (round == kMostRounds || abandoned) demands_.ignore_all();
    }
    Resolution resolution{outcome, std::move(chosen_), std::move(demands_)};
    prefetcher_.remember(resolution);
    return resolution;
  }

 private:
  /// Nothing once every name is decided. After a conflict no choice is left standing.
  std::optional<Conflict> search() {
    steps_back_ = 0;
    std::optional<Conflict> conflict;
    while (conflict || demands_.next() != nullptr) {
      if (!conflict) {
        open(*demands_.next());
      } else if (!jump_back(*conflict)) {
        return conflict;
      }
      conflict = decide(stack_.back());
    }
    return std::nullopt;
  }

  void open(std::string name) {
    if (stack_.size() == kDistributionLimit) {
      throw Error(fmt::format("it installs more than the limit of {} distributions", kDistributionLimit),
                  Error::Kind::limit);
    }
    prefetcher_.fetch(demands_.take_new_names());
    auto demands = demands_.binding(name);
    const Installed* present = keepable(demands);
    stack_.push_back({std::move(name), demands_.mark(), std::move(demands), present});
  }

  /// Takes back every choice from the latest one that the conflict depends on. False if there is none to change.
  bool jump_back(Conflict& conflict) {
    const bool exhausted = ++steps_back_ > kBacktrackLimit;
    for (; !stack_.empty(); stack_.pop_back()) {
      Decision& decision = stack_.back();
      chosen_.erase(decision.name);
      demands_.undo(decision.mark);
      demands_.set_decided(decision.name, false);
      if (exhausted) continue;
      if (conflict.overrules && decision.name == conflict.name) {
        stack_.pop_back();
        open(conflict.name);
        return true;
      }
      if (conflict.overrules || conflict.causes.erase(decision.name) == 0) continue;
      if (!decision.conflict) decision.conflict = conflict;
      decision.conflict->causes.merge(conflict.causes);
      decision.conflict->proven = decision.conflict->proven && conflict.proven;
      return true;
    }
    return false;
  }

  /// Makes the decision's next choice. If it has none left, it leaves the stack.
  std::optional<Conflict> decide(Decision& decision) {
    auto choice = next_choice(decision);
    if (!choice) {
      if (auto conflict = dead_end(decision)) {
        stack_.pop_back();
        return conflict;
      }
      const Candidates& candidates = *decision.candidates;
      choice = {.installed = candidates.wanted, .unobtainable = candidates.complete && candidates.releases.empty()};
    }
    demands_.set_decided(decision.name, true);
    return follow(chosen_[decision.name] = *std::move(choice), {decision.name}, nullptr);
  }

  std::optional<Choice> next_choice(Decision& decision) {
    const auto take_present = [&] { return choice_of(*std::exchange(decision.present, nullptr), true); };
    const bool wished = decision.present != nullptr && meets_wishes(*decision.present);
    if (wished && !upgrades(decision.name)) return take_present();

    if (!decision.candidates) {
      decision.candidates = candidates_for(python_, environment_, install_.installer, decision.demands);
      std::ranges::stable_partition(decision.candidates->releases, [&](const Release& release) {
        return !wishes_.contains(decision.name) ||
               meets_wishes({.name = decision.name, .version = to_string(release.version)});
      });
    }
    const Candidates& candidates = *decision.candidates;
    for (; decision.tried < candidates.releases.size(); ++decision.tried) {
      const Release& release = candidates.releases[decision.tried];
      if (wished && !candidates.wanted.problem && parse_python_version(decision.present->version) >= release.version) {
        return take_present();
      }
      // What an older source archive requires is unknown, so it would pass for a solution.
      if (decision.conflict && !release.is_wheel()) {
        decision.conflict->proven = false;
        continue;
      }
      ++decision.tried;
      return choice_of(installed_from(candidates, release, decision.demands));
    }
    // What an upgrade would bring from a source that is out of reach is unknown.
    const bool hidden = candidates.wanted.problem && candidates.wanted.problem->out_of_reach();
    return decision.present != nullptr && !hidden ? std::optional(take_present()) : std::nullopt;
  }

  /// The conflict of a decision without choices; nothing if the name is to stay without a release.
  std::optional<Conflict> dead_end(const Decision& decision) const {
    const Candidates& candidates = *decision.candidates;
    Conflict conflict = decision.conflict.value_or(Conflict{.name = decision.name});
    for (const auto& demand : decision.demands) conflict.causes.insert(demand.causes.begin(), demand.causes.end());
    if (decision.conflict && (!candidates.releases.empty() || candidates.complete)) {
      conflict.proven = conflict.proven && candidates.complete;
      return conflict;
    }
    if (decision.conflict) return std::nullopt;
    conflict.dependent = excluding_dependent(decision.demands);
    if (!conflict.dependent.empty()) return conflict;
    // An image that was not read may hold a project that no index has.
    const bool could_help = candidates.complete && (candidates.listed || !environment_.runtime.hidden());
    const bool ignored = demands_.is_ignored({}, decision.name);
    return could_help && !ignored && pins_alone_have_release(decision) ? std::optional(conflict) : std::nullopt;
  }

  /// If the pins alone have no release, no other choice can help.
  bool pins_alone_have_release(const Decision& decision) const {
    auto pins = decision.demands;
    std::erase_if(pins, [](const Demand& demand) { return !demand.by.empty(); });
    return std::ranges::none_of(pins, &Demand::asks) ||
           !candidates_for(python_, environment_, install_.installer, pins).releases.empty();
  }

  /// The dependent whose requirement excludes what was asked for before it, if there is one.
  static std::string excluding_dependent(const std::vector<Demand>& demands) {
    for (auto at = demands.begin(); at != demands.end(); ++at) {
      if (!meets({.specifier = specifier_of({demands.begin(), at})}, at->requirement.specifier)) return at->by;
    }
    return {};
  }

  /// Adds what the choice requires, apart from what the extras in `followed` have added.
  std::optional<Conflict> follow(const Choice& choice, const std::vector<std::string>& causes,
                                 const std::vector<std::string>* followed) {
    const auto& name = choice.installed.name;
    const auto& demands = demands_.on(name);
    const auto deep = std::ranges::find_if(
        demands, [](const Demand& demand) { return demand.asks() && !(demand.by.empty() && demand.pin->no_deps); });
    if (deep == demands.end()) return std::nullopt;
    const Pin* root = deep->pin;
    const auto extras = demands_.extras_of(name);
    for (const auto& requirement : choice.declared) {
      if (!applies(requirement.marker, environment_.interpreter, extras)) continue;
      if (followed != nullptr && applies(requirement.marker, environment_.interpreter, *followed)) continue;
      if (auto conflict = add({requirement, root, name, causes})) return conflict;
    }
    return std::nullopt;
  }

  std::optional<Conflict> add(const Demand& demand) {
    const auto& name = demand.requirement.name;
    const auto choice = chosen_.find(name);
    const auto extras = choice != chosen_.end() ? demands_.extras_of(name) : std::vector<std::string>();
    demands_.add(demand);
    if (choice == chosen_.end()) return std::nullopt;

    auto causes = demand.causes;
    add_once(causes, name);
    const bool binds = !demands_.is_overridden(name) && !demands_.is_ignored(demand.by, name);
    if (binds && !meets(choice->second.installed, demand.requirement.specifier)) {
      return Conflict{{causes.begin(), causes.end()}, demand.by, name, true, overrules(demand)};
    }
    if (demands_.extras_of(name) == extras) return std::nullopt;
    if (++extras_depth_ > kDeepestExtras) {
      throw Error(fmt::format("its extras lead to each other more than {} times", kDeepestExtras), Error::Kind::limit);
    }
    auto conflict = follow(choice->second, causes, &extras);
    --extras_depth_;
    return conflict;
  }

  /// Whether the installer would now change the earlier choice, and keep the dependent's release. Notes the wish.
  bool overrules(const Demand& demand) {
    const auto& name = demand.requirement.name;
    auto& [count, first_wish] =
        conflicts_.try_emplace({demand.by, name}, 0, demand.requirement.specifier).first->second;
    const bool uv = install_.installer == Installer::uv;
    if (uv && ++count != kUvConflictThreshold) return false;
    const std::string& wish = uv ? first_wish : demand.requirement.specifier;
    const auto demands = demands_.binding(name);
    if (demand.by == name || (wishes_.contains(name) && has(wishes_.at(name), wish))) return false;
    if (keepable(demands) == nullptr &&
        candidates_for(python_, environment_, install_.installer, demands).releases.empty()) {
      return false;
    }
    wishes_[name].push_back(wish);
    return true;
  }

  bool meets_wishes(const Installed& distribution) const {
    const auto wishes = wishes_.find(distribution.name);
    return wishes == wishes_.end() ||
           std::ranges::all_of(wishes->second, [&](const std::string& wish) { return meets(distribution, wish); });
  }

  /// pip's `--upgrade` reaches only what is requested, unless it is eager. uv's reaches every dependency.
  bool upgrades(const std::string& name) const {
    const auto requested = [](const Demand& demand) { return demand.by.empty() && demand.asks(); };
    const bool reaches_all = install_.eager || install_.installer == Installer::uv;
    return has(install_.upgrade_packages, name) ||
           (install_.upgrade && (reaches_all || std::ranges::any_of(demands_.on(name), requested)));
  }

  /// What is installed already, if it may stay. uv does not see the system's packages from a virtual environment.
  const Installed* keepable(const std::vector<Demand>& demands) const {
    const auto& name = demands.front().requirement.name;
    const Installed* present = environment_.find(name);
    if (present == nullptr || install_.reinstall || has(install_.reinstall_packages, name)) return nullptr;
    if (present->inherited && install_.installer == Installer::uv) return nullptr;
    const bool direct = std::ranges::any_of(demands, [](const Demand& each) { return !each.requirement.url.empty(); });
    return !direct && meets(*present, specifier_of(demands)) ? present : nullptr;
  }

  Choice choice_of(Installed installed, bool kept = false) const {
    Choice choice{std::move(installed), {}, kept};
    try {
      choice.declared = declared_requirements(python_, choice.installed);
    } catch (const Error& error) {
      choice.installed.problem = error;
      choice.installed.file.reset();
    }
    return choice;
  }

  static constexpr int kDeepestExtras = 64;

  const PythonSource& python_;
  const Environment& environment_;
  const Install& install_;
  Demands demands_;
  std::vector<Decision> stack_;
  std::map<std::string, Choice> chosen_;
  /// By name, the specifiers of dependents that overruled an earlier choice. They order candidates, and exclude none.
  std::map<std::string, std::vector<std::string>> wishes_;
  /// For a dependent and a name: how often they conflicted, and the specifier of the first time.
  std::map<std::pair<std::string, std::string>, std::pair<int, std::string>> conflicts_;
  Prefetcher prefetcher_{python_, environment_, install_, demands_, [this](const std::vector<Demand>& demands) {
                           return keepable(demands) == nullptr || upgrades(demands.front().requirement.name);
                         }};
  std::size_t steps_back_ = 0;
  int extras_depth_ = 0;
};

}  // namespace

Resolution resolve(const PythonSource& python, const Environment& environment, const Install& install) {
  return Resolver(python, environment, install).run();
}

}  // namespace abibot
