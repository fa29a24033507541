#include "bot/review/python/resolver.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/lists.hpp"
#include "bot/review/python/demand.hpp"

namespace abibot {
namespace {

/// After this many requirements were set aside one by one, the search stops going back.
constexpr std::size_t kMostRounds = 32;

/// Why a branch of the search has no solution.
struct DeadEnd {
  /// Only another version of one of these can help.
  std::set<std::string> causes;
  /// The requirement to set aside if none does: that of `by` on `name`. Without `by`, `name` has no matching release.
  std::string by;
  std::string name;
};

struct Choice {
  Installed installed;
  std::vector<Requirement> declared;
  /// It was in the environment before.
  bool kept = false;
};

/// A depth-first search that decides names in the order in which they are asked for. From a dead end it jumps back to
/// the latest choice that is among the causes.
class Resolver {
 public:
  Resolver(const PythonSource& python, Environment& environment, const std::vector<const Pin*>& pins)
      : python_(python), environment_(environment), interpreter_(environment.interpreter) {
    for (const Pin* pin : pins) {
      if (pin->role == PinRole::lock) locks_.emplace(pin->name, pin);
      if (pin->role == PinRole::patch) overridden_.insert(pin->name);
    }
    for (const Pin* pin : pins) {
      if (pin->role != PinRole::lock) pinned_.push_back(demand_of(*pin));
    }
    // Exact versions leave no choice, and what they require narrows the others.
    std::ranges::stable_partition(pinned_, [](const Demand& demand) {
      return !demand.requirement.url.empty() || parse_specifier(demand.requirement.specifier).exact();
    });
  }

  void run() {
    for (const auto& demand : pinned_) add(demand);
    const auto start = mark();
    for (std::size_t round = 0;; ++round) {
      lenient_ = round == kMostRounds;
      tried_in_vain_ = 0;
      const auto dead_end = decide(0);
      if (!dead_end) break;
      set_aside_.emplace(dead_end->by, dead_end->name);
      undo(start);
    }
    record_replacements();
    for (const auto& [name, choice] : chosen_) commit(choice);
  }

 private:
  using Outcome = std::optional<DeadEnd>;

  struct Mark {
    std::size_t demands;
    std::size_t names;
  };

  Mark mark() const { return {trail_.size(), order_.size()}; }

  void undo(Mark to) {
    for (; trail_.size() > to.demands; trail_.pop_back()) demands_[trail_.back()].pop_back();
    order_.resize(to.names);
  }

  bool is_set_aside(const std::string& by, const std::string& name) const {
    return lenient_ || set_aside_.contains({by, name});
  }

  std::vector<std::string> extras_of(const std::string& name) {
    std::vector<std::string> extras;
    for (const auto& demand : demands_[name]) {
      for (const auto& extra : demand.requirement.extras) add_once(extras, extra);
    }
    return extras;
  }

  /// The demands as they bind, with the lock entry that meets them. Of pins that exclude each other the first counts.
  std::vector<Demand> binding(const std::string& name) const {
    std::vector<Demand> all;
    Installed so_far;
    for (auto demand : demands_.at(name)) {
      auto& specifier = demand.requirement.specifier;
      const bool yields = demand.by.empty() || is_set_aside(demand.by, name);
      if ((overridden_.contains(name) && (!demand.by.empty() || demand.pin->role != PinRole::patch)) ||
          (yields && !meets(so_far, specifier))) {
        specifier.clear();
      }
      if (!specifier.empty()) so_far.specifier += (so_far.specifier.empty() ? "" : ",") + specifier;
      all.push_back(std::move(demand));
    }
    for (auto [entry, end] = locks_.equal_range(name); entry != end; ++entry) {
      if (!meets({.version = entry->second->text}, so_far.specifier)) continue;
      all.push_back(demand_of(*entry->second));
      break;
    }
    return all;
  }

  Outcome add(const Demand& demand) {
    const auto& name = demand.requirement.name;
    const auto extras = extras_of(name);
    if (demand.asks() && std::ranges::none_of(demands_[name], &Demand::asks)) order_.push_back(name);
    demands_[name].push_back(demand);
    trail_.push_back(name);
    const auto choice = chosen_.find(name);
    if (choice == chosen_.end()) return std::nullopt;
    auto causes = demand.causes;
    add_once(causes, name);
    if (!overridden_.contains(name) && !is_set_aside(demand.by, name) &&
        !meets(choice->second.installed, demand.requirement.specifier)) {
      return DeadEnd{{causes.begin(), causes.end()}, demand.by, name};
    }
    return extras_of(name) == extras ? std::nullopt : follow(choice->second, causes, &extras);
  }

  /// Adds what the choice requires, apart from what the extras in `followed` have added.
  Outcome follow(const Choice& choice, const std::vector<std::string>& causes,
                 const std::vector<std::string>* followed) {
    const auto& name = choice.installed.name;
    const auto& demands = demands_.at(name);
    const auto deep = std::ranges::find_if(
        demands, [](const Demand& demand) { return demand.asks() && !(demand.by.empty() && demand.pin->no_deps); });
    if (deep == demands.end()) return std::nullopt;
    const Pin* root = deep->pin;
    const auto extras = extras_of(name);
    for (const auto& requirement : choice.declared) {
      if (!applies(requirement.marker, interpreter_, extras)) continue;
      if (followed != nullptr && applies(requirement.marker, interpreter_, *followed)) continue;
      if (auto dead_end = add({requirement, root, name, causes})) return dead_end;
    }
    return std::nullopt;
  }

  /// What is installed already, if it may stay.
  const Installed* keepable(const std::vector<Demand>& demands) const {
    const Installed* present = environment_.find(demands.front().requirement.name);
    const bool direct = std::ranges::any_of(demands, [](const Demand& each) { return !each.requirement.url.empty(); });
    return present != nullptr && !direct && meets(*present, specifier_of(demands)) ? present : nullptr;
  }

  /// Has the pages and metadata of the names that wait fetched side by side.
  void prefetch(std::size_t from) {
    std::vector<std::vector<Demand>> waiting;
    for (auto i = from; i < order_.size(); ++i) {
      if (!prefetched_.insert(order_[i]).second) continue;
      if (auto demands = binding(order_[i]); keepable(demands) == nullptr) waiting.push_back(std::move(demands));
    }
    if (waiting.size() < 2 || python_.sources().settings.offline) return;
    const auto fetch = [&](std::size_t i) {
      const auto offer = offer_for(python_, interpreter_, waiting[i]);
      if (!offer.releases.empty()) choice_of(installed_from(offer, offer.releases.front(), waiting[i]));
    };
    parallel_for(waiting.size(), fetch, kSourceThreads);
  }

  Choice choice_of(Installed installed, bool kept = false) const {
    Choice choice{std::move(installed), {}, kept};
    try {
      choice.declared = declared_requirements(python_, choice.installed);
    } catch (const Error& error) {
      choice.installed.problem = error.what();
      choice.installed.file.reset();
    }
    return choice;
  }

  Outcome attempt(Choice choice, std::size_t depth) {
    const auto before = mark();
    const auto name = order_[depth];
    auto dead_end = follow(chosen_[name] = std::move(choice), {name}, nullptr);
    if (!dead_end) dead_end = decide(depth + 1);
    if (!dead_end) return std::nullopt;
    chosen_.erase(name);
    undo(before);
    return dead_end;
  }

  /// For a name without a release: the dependency that excludes what was asked for before it, if there is one.
  static std::string excluding_dependency(const std::vector<Demand>& demands) {
    for (auto at = demands.begin(); at != demands.end(); ++at) {
      if (!meets({.specifier = specifier_of({demands.begin(), at})}, at->requirement.specifier)) return at->by;
    }
    return {};
  }

  Outcome decide(std::size_t depth) {
    if (depth == order_.size()) return std::nullopt;
    if (depth == kDistributionLimit) {
      throw Error(fmt::format("one command installs more than the limit of {} distributions", kDistributionLimit));
    }
    const auto name = order_[depth];
    if (!prefetched_.contains(name)) prefetch(depth);
    const auto demands = binding(name);
    std::set<std::string> causes;
    for (const auto& demand : demands) causes.insert(demand.causes.begin(), demand.causes.end());

    Outcome first;
    // True if trying another version is of no use. `first` is then the result.
    const auto settles = [&](Choice choice) {
      auto dead_end = attempt(std::move(choice), depth);
      if (!dead_end || dead_end->causes.erase(name) == 0) {
        first = std::move(dead_end);
        return true;
      }
      causes.merge(dead_end->causes);
      if (!first) first = std::move(dead_end);
      first->causes = causes;
      return ++tried_in_vain_ > kBacktrackLimit;
    };
    if (const Installed* present = keepable(demands); present != nullptr && settles(choice_of(*present, true)))
      return first;
    const auto offer = offer_for(python_, interpreter_, demands);
    for (const auto& release : offer.releases) {
      // What an older source archive requires is unknown, so it would pass for a solution.
      if (first && !release.is_wheel()) continue;
      if (settles(choice_of(installed_from(offer, release, demands)))) return first;
    }
    if (!offer.releases.empty() || (first && offer.settled)) return first;

    const auto by = excluding_dependency(demands);
    if (!by.empty() || (offer.settled && !causes.empty() && !is_set_aside("", name))) return DeadEnd{causes, by, name};
    // A source that is out of reach may hold the release that is asked for.
    auto unknown = offer.wanted;
    first.reset();
    settles({std::move(unknown)});
    return first;
  }

  void record_replacements() {
    for (const auto& [name, choice] : chosen_) {
      if (overridden_.contains(name)) continue;
      const auto& demands = demands_.at(name);
      const Installed* before = environment_.find(name);
      const bool pushed_out =
          before != nullptr && !choice.kept && std::ranges::none_of(demands, [&](const Demand& demand) {
            return demand.by.empty() &&
                   (!demand.requirement.url.empty() || !meets(*before, demand.requirement.specifier));
          });
      bool blamed = false;
      for (const auto& demand : demands) {
        const auto& specifier = demand.requirement.specifier;
        if (demand.by.empty()) continue;
        if (!meets(choice.installed, specifier)) {
          environment_.replacements.push_back({choice.installed, demand.by, specifier, true});
        } else if (pushed_out && !meets(*before, specifier) && !std::exchange(blamed, true)) {
          environment_.replacements.push_back({*before, demand.by, specifier});
        }
      }
    }
  }

  void commit(const Choice& choice) {
    Installed installed = choice.installed;
    const auto demands = binding(installed.name);
    const auto pin = std::ranges::find_if(demands, [](const Demand& demand) { return demand.by.empty(); });
    if (choice.kept && pin != demands.end() && (!installed.pin || installed.pin->kind == PinKind::image)) {
      installed.pin = *pin->pin;
      installed.index = pin->pin->index;
    }
    if (const auto specifier = specifier_of(demands);
        choice.kept && !specifier.empty() && specifier != installed.specifier) {
      installed.specifier += (installed.specifier.empty() ? "" : ",") + specifier;
    }
    const auto extras = extras_of(installed.name);
    std::vector<Requirement> requirements;
    for (const auto& requirement : choice.declared) {
      const bool from_before = std::ranges::any_of(installed.requirements, [&](const Requirement& known) {
        return known.name == requirement.name && known.marker == requirement.marker;
      });
      if (from_before || applies(requirement.marker, interpreter_, extras)) requirements.push_back(requirement);
    }
    installed.requirements = std::move(requirements);
    environment_.distributions[choice.installed.name] = std::move(installed);
  }

  const PythonSource& python_;
  Environment& environment_;
  const Interpreter& interpreter_;
  std::vector<Demand> pinned_;
  std::multimap<std::string, const Pin*> locks_;
  std::set<std::string> overridden_;
  std::set<std::string> prefetched_;

  /// As in DeadEnd. Each holds only where it excludes nothing else.
  std::set<std::pair<std::string, std::string>> set_aside_;
  bool lenient_ = false;
  std::size_t tried_in_vain_ = 0;

  std::map<std::string, std::vector<Demand>> demands_;
  /// The name of each demand, in the order in which they were made.
  std::vector<std::string> trail_;
  std::vector<std::string> order_;
  std::map<std::string, Choice> chosen_;
};

}  // namespace

void install_together(const PythonSource& python, Environment& environment, const std::vector<const Pin*>& pins) {
  Resolver(python, environment, pins).run();
}

}  // namespace abibot
