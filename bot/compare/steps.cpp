#include "bot/compare/steps.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/compare/pairs.hpp"
#include "bot/rules/check.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

template <class Action>
using PlacedActions = std::vector<std::pair<Action, Location>>;

template <class Action>
PlacedActions<Action> actions_of(const Target& target) {
  PlacedActions<Action> actions;
  for (const Step& step : target.recipe.steps) {
    if (const auto* action = std::get_if<Action>(&step.action)) actions.emplace_back(*action, step.location);
  }
  return actions;
}

/// The actions of `target` that `other` lacks.
template <class Action>
PlacedActions<Action> actions_only_in(const Target& target, const Target& other) {
  auto actions = actions_of<Action>(target);
  const auto others = actions_of<Action>(other);
  std::erase_if(actions, [&](const auto& placed) {
    return std::ranges::count(others, placed.first, &std::pair<Action, Location>::first) > 0;
  });
  return actions;
}

std::map<std::string, Location> system_packages_only_in(const Target& target, const Target& other) {
  std::map<std::string, Location> names;
  for (const auto& [packages, location] : actions_of<AddSystemPackages>(target)) {
    for (const auto& name : packages.names) names.emplace(name, location);
  }
  for (const auto& [packages, location] : actions_of<AddSystemPackages>(other)) {
    for (const auto& name : packages.names) names.erase(name);
  }
  return names;
}

/// Whether a package or path is named for CUDA or for a library of the catalogue.
bool names_gpu_library(const Config& config, const std::string& name) {
  // A name must start a word: `patchelf` has nothing to do with `tch`.
  const std::string words = "-" + name.substr(name.starts_with("lib") ? 3 : 0);
  return contains(name, "cuda") ||
         std::ranges::any_of(config.libraries, [&](const auto& entry) { return contains(words, "-" + entry.first); });
}

/// `cuda-toolkit-` of `cuda-toolkit-12-8`, and `libnccl` of `libnccl2=2.27.3-1`.
std::string_view without_numbers(std::string_view package) {
  return package.substr(0, package.find_first_of("=0123456789"));
}

void add_system_packages(std::vector<Unchecked>& items, const Config& config, const Target& base, const Target& head) {
  const auto dropped = system_packages_only_in(base, head);
  for (const auto& [name, location] : system_packages_only_in(head, base)) {
    const bool replaces = std::ranges::any_of(
        dropped, [stem = without_numbers(name)](const auto& old) { return without_numbers(old.first) == stem; });
    if (names_gpu_library(config, name) || (replaces && name.starts_with("lib"))) {
      items.push_back(unchecked_step(location, name, "the files of system packages are not read"));
    }
  }
}

void add_copies(std::vector<Unchecked>& items, const Config& config, const Target& base, const Target& head) {
  const auto dropped = actions_only_in<CopyFiles>(base, head);
  for (const auto& [copy, location] : actions_only_in<CopyFiles>(head, base)) {
    const bool other_builder = copy.built && std::ranges::any_of(dropped, [&, now = &copy](const auto& old) {
                                 return old.first.destination == now->destination && old.first.image != now->image;
                               });
    // No loader looks among a toolkit's programs or headers.
    const bool only_tools = contains(copy.source + "/", "/bin/") || contains(copy.source + "/", "/include/");
    if (other_builder || contains(copy.source, ".so") || (!only_tools && names_gpu_library(config, copy.source))) {
      const auto origin = copy.image.empty() ? "another stage" : code(copy.image);
      items.push_back(unchecked_step(
          location, copy.source,
          fmt::format("it is {} {}, and was not read", copy.built ? "built on" : "copied from", origin)));
    }
  }
}

/// A pin that reaches a target only through an opaque step, such as one in a branch that cannot be decided.
void add_uninstalled_pins(std::vector<Unchecked>& items, const Target& base, const Target& head) {
  std::set<Location> installed;
  for (const auto& [install, location] : actions_of<Install>(head)) {
    for (const Pin& pin : install.pins) installed.insert(pin.location);
  }
  const bool has_opaque_step = !actions_of<Opaque>(head).empty();
  for (const Pin& pin : pins_only_in(head.pins, base.pins)) {
    if (pin.kind != PinKind::wheel || pin.url.starts_with("git+") || installed.contains(pin.location)) continue;
    const auto is_its_step = [&](const Unchecked& item) {
      return item.subject.name.starts_with(pin.location.file + "\n");
    };
    if ((pin.library.empty() && !has_opaque_step) || std::ranges::any_of(items, is_its_step)) continue;
    items.push_back(
        unchecked_step(pin.location, pin.name, "its pin moves, and no step that abibot can follow installs it"));
  }
}

}  // namespace

bool drops_supplier(const Target& base, const Target& head) {
  const auto copies = actions_of<CopyFiles>(head);
  const auto is_gone = [&](const auto& old) {
    return std::ranges::none_of(copies,
                                [&](const auto& now) { return now.first.destination == old.first.destination; });
  };
  return !system_packages_only_in(base, head).empty() || std::ranges::any_of(actions_of<CopyFiles>(base), is_gone);
}

bool changes_surroundings(const Target& base, const Target& head) {
  const auto adds_library = [](const auto& entry) { return entry.first.starts_with("lib"); };
  return base.library_path != head.library_path || base.ldconfig != head.ldconfig || drops_supplier(base, head) ||
         std::ranges::any_of(system_packages_only_in(head, base), adds_library);
}

std::vector<Unchecked> changed_steps(const Config& config, const Target& base, const Target& head) {
  std::vector<Unchecked> items;
  const auto added = actions_only_in<Opaque>(head, base);
  items.reserve(added.size());
  for (const auto& [step, location] : added) items.push_back(unchecked_step(location, step));
  if (added.empty()) {
    for (const auto& [step, location] : actions_only_in<Opaque>(base, head)) {
      items.push_back(unchecked_step(location, step.text, "the change drops it, and what it installed is unknown"));
    }
  }
  for (const auto& [build, location] : actions_only_in<BuildFromSource>(head, base)) {
    // The project's own folder is compiled against whatever is installed, on both sides.
    if (!is_url(build.source) && build.revision.empty()) continue;
    const auto source = display_url(build.source) + (build.revision.empty() ? "" : "@" + build.revision);
    items.push_back(unchecked_step(location, source, "it is compiled from source, and abibot builds nothing"));
  }
  add_uninstalled_pins(items, base, head);
  add_system_packages(items, config, base, head);
  add_copies(items, config, base, head);
  return items;
}

}  // namespace abibot
