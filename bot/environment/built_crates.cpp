#include "bot/environment/built_crates.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/formats/cargo_features.hpp"

namespace abibot {
namespace {

/// The most crates, wrappers included, that one build is followed through for one library.
constexpr std::size_t kFollowedCrateLimit = 200;

struct CrateDemand {
  Pin pin;
  /// The repository's own pin that leads to it.
  Pin root;
  /// Nothing if the features are not known.
  std::optional<Names> features;
  Names possible;
};

/// Cargo never builds a release that lacks a feature which is asked of it.
void require_features(const Crate& crate, const CrateOutline& outline, const Names& asked) {
  for (const std::string& feature : asked) {
    if (feature == "default" || contains(feature, "/") || outline.features.contains(feature) ||
        std::ranges::count(outline.dependencies, feature, &CargoDependency::key) > 0)
      continue;
    throw Error(code(crate.name + " " + crate.label) + " has no feature " + code(feature), Error::Kind::opaque);
  }
}

class CrateWalk {
 public:
  CrateWalk(const SdkFacts& facts, const Library& library, const Environment& environment, BuiltCrates& result)
      : facts_(facts),
        library_(library),
        environment_(environment),
        result_(result),
        pins_(environment.target.cargo.wrappers) {
    std::ranges::copy_if(environment.target.pins, std::back_inserter(pins_),
                         [](const Pin& pin) { return pin.kind == PinKind::crate; });
  }

  void follow_build(const std::vector<AskedCrate>& build) {
    std::vector<Pin> untraced;
    for (const AskedCrate& asked : build) {
      const auto pin = std::ranges::find_if(
          pins_, [&](const Pin& each) { return each.location == asked.location && each.name == asked.name; });
      if (pin == pins_.end() || !asked.libraries.contains(library_.name)) continue;
      if (pin->role == PinRole::lock) untraced.push_back(*pin);
      if (pin->role != PinRole::lock) follow({*pin, *pin, asked.features, asked.possible_features});
    }
    // Behind a wrapper that could not be read, the lock file still names the crates.
    std::ranges::copy_if(pins_, std::back_inserter(untraced), [&](const Pin& pin) {
      return lost_a_wrapper_ && pin.library == library_.name && pin.role == PinRole::lock;
    });
    const Names met = met_;
    for (const Pin& pin : untraced) {
      if (!met.contains(pin.name)) follow({pin, pin});
    }
  }

  void finish() {
    for (const Node& node : nodes_) {
      if (!binds(node)) continue;
      BuiltCrate built = as_built(node);
      const auto same = std::ranges::find_if(result_.crates, [&](const BuiltCrate& other) {
        return other.crate.key == built.crate.key && other.settings.features == built.settings.features &&
               other.settings.possible_features == built.settings.possible_features;
      });
      if (same == result_.crates.end()) {
        result_.crates.push_back(std::move(built));
      } else {
        for (const Pin& pin : built.pins) add_once(same->pins, pin);
      }
    }
  }

 private:
  struct Node {
    Crate crate;
    const CrateOutline* outline = nullptr;
    std::vector<Pin> roots;
    std::optional<Names> features;
    Names possible;
  };

  bool is_own(const std::string& name) const {
    return facts_.upstream().sources().config.library_of_crate(name) == &library_;
  }

  /// A wrapper leaves the library to another of its crates.
  bool binds(const Node& node) const {
    const CrateOutline& outline = *node.outline;
    const auto leads_on = [&](const CargoDependency& dependency) { return is_own(dependency.pin.name); };
    return is_own(node.crate.name) &&
           (!outline.links.empty() || outline.has_kernels || std::ranges::none_of(outline.dependencies, leads_on));
  }

  BuiltCrate as_built(const Node& node) const {
    const CrateOutline& outline = *node.outline;
    Names variables = environment_.target.cargo.variables;
    if (const auto& image = environment_.runtime.image) {
      for (const auto& [name, value] : image->env) variables.insert(name);
    }
    const Names on =
        activate_features(outline.features, outline.dependencies, node.features.value_or(Names())).features;
    const Names possible = activate_features(outline.features, outline.dependencies, node.possible).features;
    BuiltCrate built{node.crate, node.roots};
    // The pin that names the crate itself is the one to show.
    std::ranges::stable_partition(built.pins, [&](const Pin& pin) { return pin.name == node.crate.name; });
    if (node.features) built.settings.features = on;
    std::ranges::set_difference(
        possible, on, std::inserter(built.settings.possible_features, built.settings.possible_features.end()));
    std::ranges::set_intersection(variables, outline.variables,
                                  std::inserter(built.settings.variables, built.settings.variables.end()));
    const auto bundles = [&](const std::string& feature) { return matches_any(library_.bundled_with, feature); };
    const auto overrides = [&](const std::string& name) {
      return on.contains(name) || possible.contains(name) || variables.contains(name);
    };
    built.brings_library =
        (bundles("") || std::ranges::any_of(on, bundles)) && std::ranges::none_of(library_.bundled_unless, overrides);
    return built;
  }

  /// Null if it cannot be had.
  Node* open(const CrateDemand& demand) {
    const Pin& pin = demand.pin;
    met_.insert(pin.name);
    const Subject subject{Subject::Kind::crate, pin.name};
    try {
      Crate crate = facts_.crates().resolve(library_, pin, pins_, *environment_.project);
      if (crate.outage)
        add_once(result_.unchecked, unchecked_by(*crate.outage, subject, "the published " + code(pin.name)));
      const CrateOutline& outline = facts_.outline(crate);
      require_features(crate, outline, demand.features.value_or(Names()));
      const auto known = std::ranges::find(nodes_, crate.key, [](const Node& node) { return node.crate.key; });
      if (known != nodes_.end()) return &*known;
      if (nodes_.size() == kFollowedCrateLimit)
        throw Error("more than the limit of " + counted(kFollowedCrateLimit, "crate") + " lead to the library",
                    Error::Kind::limit);
      return &nodes_.emplace_back(Node{std::move(crate), &outline});
    } catch (const Error& error) {
      const std::string& wanted = pin.text.empty() ? pin.revision : pin.text;
      add_once(result_.unchecked, unchecked_by(error, subject, "the crate " + code(trim(pin.name + " " + wanted))));
      if (is_own(pin.name)) add_once(result_.unfetched, wanted);
      lost_a_wrapper_ = true;
      return nullptr;
    }
  }

  /// What a dependency of a crate means here. The lock file knows where a crate from git takes its siblings from.
  Pin pin_for(const CargoDependency& dependency, const Node& from, const Pin& root) const {
    Pin pin = dependency.pin;
    pin.location = root.location;
    const auto& checkout = from.crate.checkout;
    if (pin.path.empty() || (checkout && checkout->commit == environment_.project->commit)) return pin;
    pin.path.clear();
    const auto locked = std::ranges::find_if(pins_, [&](const Pin& each) {
      return each.role == PinRole::lock && each.name == pin.name && checkout && each.revision == checkout->commit;
    });
    if (locked != pins_.end()) return *locked;
    if (checkout && !root.url.empty()) std::tie(pin.url, pin.revision) = std::pair(root.url, checkout->commit);
    return pin;
  }

  void follow(CrateDemand first) {
    for (std::deque<CrateDemand> pending = {std::move(first)}; !pending.empty(); pending.pop_front()) {
      const CrateDemand& demand = pending.front();
      Node* node = open(demand);
      if (node == nullptr) continue;
      const auto before = std::tuple(node->roots.size(), node->features, node->possible);
      add_once(node->roots, demand.root);
      if (demand.features && !node->features) node->features.emplace();
      if (demand.features) node->features->insert(demand.features->begin(), demand.features->end());
      node->possible.insert(demand.possible.begin(), demand.possible.end());
      if (before == std::tuple(node->roots.size(), node->features, node->possible)) continue;

      const auto& [links, table, dependencies, variables, has_kernels] = *node->outline;
      auto certain = activate_features(table, dependencies, node->features.value_or(Names())).dependencies;
      for (auto& [index, possible] : activate_features(table, dependencies, node->possible).dependencies) {
        const CargoDependency& dependency = dependencies[index];
        if (!is_own(dependency.pin.name) && std::ranges::count(pins_, dependency.pin.name, &Pin::name) == 0) continue;
        pending.push_back({pin_for(dependency, *node, demand.root), demand.root,
                           node->features ? std::optional(certain[index]) : std::nullopt, std::move(possible)});
      }
    }
  }

  const SdkFacts& facts_;
  const Library& library_;
  const Environment& environment_;
  BuiltCrates& result_;
  std::vector<Pin> pins_;
  std::deque<Node> nodes_;
  Names met_;
  bool lost_a_wrapper_ = false;
};

}  // namespace

bool has_crates_of(const Target& target, const Library& library) {
  return std::ranges::any_of(target.pins,
                             [&](const Pin& pin) { return pin.kind == PinKind::crate && pin.library == library.name; });
}

BuiltCrates built_crates(const SdkFacts& facts, const Library& library, const Environment& environment) {
  BuiltCrates result;
  for (const auto& build : environment.target.cargo.builds) {
    if (std::ranges::none_of(build, [&](const AskedCrate& asked) { return asked.libraries.contains(library.name); }))
      continue;
    CrateWalk walk(facts, library, environment, result);
    walk.follow_build(build);
    walk.finish();
  }
  return result;
}

}  // namespace abibot
