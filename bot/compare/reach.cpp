#include "bot/compare/reach.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "analyzers/base/system/fetch_queue.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/api_tables.hpp"
#include "analyzers/wheel/check.hpp"
#include "analyzers/wheel/cuda.hpp"
#include "analyzers/wheel/python_imports.hpp"

namespace abibot {
namespace {

using FactsTest = std::function<bool(const ElfFacts&)>;

/// What cannot be read passes, so that the loader's rule lists it.
bool has_binary_that(const Package& package, const FactsTest& passes) {
  try {
    return std::ranges::any_of(package.read_elf(package.binaries()), [&](const ElfReading& reading) {
      return reading.facts ? passes(*reading.facts) : !reading.problem.empty();
    });
  } catch (const Error&) {
    return true;
  }
}

/// Wheels that hold only libraries are large, and are read only `with_libraries`.
void add_packages_that(const PackageSet& packages, bool with_libraries, const FactsTest& passes, Names& affected) {
  std::vector<std::string> names = packages.native_names();
  std::erase_if(names, [&](const std::string& name) {
    return affected.contains(name) ||
           (!with_libraries && std::ranges::none_of(packages.native(name)->binaries(), is_named_as_module));
  });
  std::vector<char> passed(names.size());
  const auto read = [&](std::size_t i) { passed[i] = has_binary_that(*packages.native(names[i]), passes) ? 1 : 0; };
  parallel_fetch(names.size(), read);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (passed[i] != 0) affected.insert(names[i]);
  }
}

Names internals_of(const Package& package) {
  Names keys;
  has_binary_that(package, [&](const ElfFacts& facts) {
    if (!facts.strings.internals.empty()) keys.insert(facts.strings.internals);
    return false;
  });
  return keys;
}

/// The file names of the libraries in a package that the catalogue or CUDA claims.
Names known_libraries_in(const Package& package, const System& system) {
  Names names = libraries_of(package);
  std::erase_if(names, [&](const std::string& name) { return !is_cuda_library(name) && !is_catalogued(system, name); });
  return names;
}

Names wheel_libraries(const PackageSet& packages, const std::function<bool(const std::string&)>& counts) {
  Names names;
  for (const auto& name : packages.native_names()) {
    if (counts(name)) names.merge(known_libraries_in(*packages.native(name), *packages.environment().system));
  }
  return names;
}

Names found_on_path(const PackageSet& packages, const Names& names) {
  std::vector<const Package*> all;
  for (const auto& name : packages.native_names()) all.push_back(packages.native(name));
  return libraries_on_path(names, all, *packages.environment().system);
}

}  // namespace

void add_python_users(const Config& config, const PackageSet& before, const PackageSet& after,
                      NativeDifference& difference) {
  Names& affected = difference.scope.affected;
  for (const auto& name : difference.distributions) {
    const Package* old = before.native(name);
    const Package* now = after.native(name);
    if (now == nullptr) continue;
    const Library* library = config.library_of_wheel(name);
    if (library != nullptr && api_module_of(library->api_modules, now->version) !=
                                  api_module_of(library->api_modules, old != nullptr ? old->version : "")) {
      add_packages_that(
          after, false, [&](const ElfFacts& facts) { return !api_table_used(facts, library->api_tables).empty(); },
          affected);
    }
    std::vector<std::string> dependents = after.native_names();
    std::erase_if(dependents, [&](const std::string& other) {
      return affected.contains(other) || !always_requires(*after.native(other), *now);
    });
    if (old == nullptr || dependents.empty() || internals_of(*old) == internals_of(*now)) continue;
    for (const auto& dependent : dependents) {
      if (!internals_of(*after.native(dependent)).empty()) affected.insert(dependent);
    }
  }
}

void add_lost_libraries(const PackageSet& before, const PackageSet& after, Scope& scope) {
  const Environment& head = after.environment();
  const System& old_system = *before.environment().system;
  // What the head's wheels or image hold in their place is not known if they were not read.
  const auto is_known = [&](const std::string& name) {
    const Installed* now = head.find(name);
    return !after.problems().contains(name) &&
           (now == nullptr ? !head.runtime.hidden() : now->origin != Installed::Origin::built);
  };
  const Names in_wheels = wheel_libraries(before, is_known);
  Names earlier = head.runtime.hidden() ? Names() : known_libraries_in(old_system.tree, old_system);
  earlier.insert(in_wheels.begin(), in_wheels.end());
  if (earlier.empty()) return;
  Names present = wheel_libraries(after, [](const std::string&) { return true; });
  present.merge(known_libraries_in(head.system->tree, *head.system));

  const Names on_path = found_on_path(before, earlier);
  const Names still_on_path = found_on_path(after, on_path);
  for (const auto& name : earlier) {
    const bool was_found = on_path.contains(name);
    if (!present.contains(name) && (was_found || in_wheels.contains(name))) scope.removed_libraries.insert(name);
    if (present.contains(name) && was_found && !still_on_path.contains(name)) scope.hidden_libraries.insert(name);
  }
  if (scope.removed_libraries.empty() && scope.hidden_libraries.empty()) return;
  const auto is_lost = [&](const std::string& name) {
    return scope.removed_libraries.contains(name) || scope.hidden_libraries.contains(name);
  };
  add_packages_that(
      after, true, [&](const ElfFacts& facts) { return std::ranges::any_of(facts.strings.libraries, is_lost); },
      scope.affected);
}

}  // namespace abibot
