#include "bot/review/target_review.hpp"

#include <algorithm>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/review/image/check.hpp"
#include "bot/review/image/verify.hpp"
#include "bot/review/pin_states.hpp"
#include "bot/review/python/check_wheels.hpp"
#include "bot/review/sdk/fixes.hpp"
#include "bot/review/sdk/rules.hpp"
#include "bot/review/settle.hpp"

namespace abibot {
namespace {

/// A value for the base and one for the head.
template <class T>
struct Sides {
  T base;
  T head;
};

/// Those of the distributions that `wanted` accepts and that can be opened. `check_wheels` reports the others.
std::vector<Package> packages_in(const PythonSource& python, const Environment& environment,
                                 const std::function<bool(const Installed&)>& wanted) {
  std::vector<Package> packages;
  for (const auto& [name, distribution] : environment.distributions) {
    try {
      if (const auto package = wanted(distribution) ? package_of(python, distribution) : nullptr)
        packages.push_back(*package);
    } catch (const Error&) {
      continue;
    }
  }
  return packages;
}

Report check_image(const Readers& readers, const Environment& environment) {
  const auto matters = [&](const Installed& distribution) {
    return environment.runtime.image &&
           (distribution.preinstalled || readers.config.library_of_wheel(distribution.name) != nullptr);
  };
  return check_runtime(readers.config, environment.target, environment.runtime,
                       packages_in(readers.python, environment, matters));
}

std::vector<Sdk> sdks_of_all(const Readers& readers, const Project& project, const Library& library) {
  std::vector<Sdk> sdks;
  std::set<std::pair<std::string, std::string>> seen;
  for (const auto& target : project.targets) {
    const Pin* pin = sdk_pin_of(target, library);
    if (pin == nullptr || !seen.emplace(pin->text, target.platform).second) continue;
    try {
      sdks.push_back({&library, readers.sdks.upstream().at(library, pin->text), target.platform});
    } catch (const Error&) {
      continue;  // A fix names the SDKs that it was tried on.
    }
  }
  return sdks;
}

/// A head that lost sight of its image, or of anything else, fixes nothing.
Report settle_in(const Sides<Environment>& environments, const Report& base, Report head) {
  const bool blind = sees_less(base, head) || (environments.base.runtime.known() && !environments.head.runtime.known());
  return settle(base, std::move(head), blind);
}

Report review_library(const Readers& readers, const Project& project, const Sides<Stack>& stacks,
                      const Sides<Environment>& environments) {
  Report base;
  Report head;
  Report headers;
  parallel_for(3, [&](std::size_t part) {
    if (part == 0) head = check_stack(readers, stacks.head, environments.head);
    if (part == 1) base = check_stack(readers, stacks.base, environments.base);
    if (part == 2) headers = check_header_change(readers.sdks, stacks.base, stacks.head);
  });
  if (!head.findings.empty()) {
    add_fixes(head, readers.sdks, {stacks.base, stacks.head, sdks_of_all(readers, project, *stacks.head.library)});
  }
  auto report = settle_in(environments, base, std::move(head));
  report.append(headers);
  return report;
}

/// The libraries whose pins move, or whose wheel another pin or the image moves.
std::vector<const Library*> moved_libraries(const Config& config, const TargetChange& change,
                                            const Sides<Environment>& environments) {
  std::vector<const Library*> libraries;
  for (const auto& [name, library] : config.libraries) {
    const auto version = [wanted = &library](const Environment& environment) {
      const Installed* wheel = environment.wheel_of(*wanted);
      return wheel != nullptr ? wheel->version : "";
    };
    if (std::ranges::count(change.moved, name, &Pin::library) > 0 ||
        version(environments.base) != version(environments.head)) {
      libraries.push_back(&library);
    }
  }
  return libraries;
}

Report review_wheels(const Readers& readers, const TargetChange& change, const Sides<Environment>& environments) {
  std::set<std::string> moved;
  for (const auto& pin : change.moved) {
    if (pin.kind == PinKind::wheel) moved.insert(pin.name);
  }
  if (moved.empty() && !change.image_moved) return {};
  auto scope = wheel_scope(readers.python, environments.base, environments.head, moved);
  const auto base = check_wheels(readers.python, environments.base, scope);
  scope.fixes = true;
  return settle_in(environments, base, check_wheels(readers.python, environments.head, scope));
}

Sides<Environment> environments_of(const Readers& readers, const TargetChange& change, Layers layers) {
  const auto environment = [&](const Target& target) -> Environment {
    if (change.concerns_runtime(readers.config))
      return install(readers.python, target, read_runtime(readers.images, target, layers));
    return {target, {.reference = target.image ? image_reference(*target.image) : ""}};
  };
  return {environment(change.base), environment(change.head)};
}

}  // namespace

Report check_stack(const Readers& readers, const Stack& stack, const Environment& environment) {
  const auto& wheels = stack.library->wheels;
  const auto built_on_it = [&](const Installed& distribution) {
    const auto is_its_wheel = [&](const Requirement& requirement) { return has(wheels, requirement.name); };
    return stack.sdk &&
           (has(wheels, distribution.name) || std::ranges::any_of(distribution.requirements, is_its_wheel));
  };
  Report report{.unchecked = stack.unchecked};
  report.append(check_bindings(readers.sdks, stack));
  report.append(check_skew(readers.sdks, stack, packages_in(readers.python, environment, built_on_it)));
  return report;
}

Report review_target(const Readers& readers, const Project& project, const TargetChange& change, Layers layers) {
  const Sides<Environment> environments = environments_of(readers, change, layers);
  Report report;
  std::vector<MovedLibrary> probed;
  for (const Library* library : moved_libraries(readers.config, change, environments)) {
    const Sides<Stack> stacks{stack_of(readers.sdks, *library, environments.base, project.base),
                              stack_of(readers.sdks, *library, environments.head, project.head)};
    report.append(review_library(readers, project, stacks, environments));
    extend(report.pins, library_states(stacks.base, stacks.head));
    probed.push_back({library->name, stacks.head.wheel ? stacks.head.wheel->version : ""});
  }
  report.append(review_wheels(readers, change, environments));

  const auto image_before = check_image(readers, environments.base);
  report.append(settle(image_before, check_image(readers, environments.head), !environments.head.runtime.image));
  const auto stands = [](const Finding& finding) { return finding.status == Status::existing; };
  if (change.only_path_changed() && std::ranges::all_of(report.findings, stands)) return {};
  extend(report.pins, other_states(change, environments.base, environments.head));

  // A new image may bring any version of the libraries that the target builds against or asks for.
  for (const auto& pin : change.image_moved ? change.head.pins : std::vector<Pin>()) {
    if (pin.library.empty() || std::ranges::count(probed, pin.library, &MovedLibrary::name) > 0) continue;
    const Library& library = readers.config.libraries.at(pin.library);
    const Installed* wheel = environments.head.wheel_of(library);
    if (!library.wheels.empty()) probed.push_back({library.name, wheel != nullptr ? wheel->version : ""});
  }
  report.append({.verify = runtime_commands(readers.config, change.head, environments.head.runtime, probed)});
  return report;
}

Report review_loose(const Readers& readers, const Project& project, const TargetChange& loose) {
  Report report;
  for (const auto& pin : loose.moved) {
    if (pin.kind == PinKind::crate) {
      report.append({.unchecked = {{"the crate " + code(pin.name),
                                    "no target pins the " + pin.library + " SDK that it is built against"}}});
      continue;
    }
    const auto stack = [&](const Pin& ref, const Checkout& commit) {
      return stack_of(readers.sdks, readers.config.libraries.at(pin.library), {.target = {.pins = {ref}}}, commit);
    };
    const auto after = stack(pin, project.head);
    report.append({.unchecked = after.unchecked});
    report.append(check_header_change(
        readers.sdks, stack(*std::ranges::find(loose.base.pins, pin.name, &Pin::name), project.base), after));
  }
  return report;
}

}  // namespace abibot
