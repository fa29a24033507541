#include "analyzers/wheel/check.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/absence.hpp"
#include "analyzers/wheel/platform.hpp"
#include "analyzers/wheel/rules.hpp"

namespace abibot {
namespace {

/// A `lib*.so` this small may be a linker script or stand for a link, which a wheel cannot hold.
constexpr std::uint64_t kLinkerScriptSize = 1024;

Unchecked unreadable(const Binary& binary, const Error& cause) {
  return unchecked_by(cause, binary.subject(),
                      binary.object() + (binary.package->version.empty() ? "" : " in " + binary.package->label()));
}

void list_unloadable(const System& system, const std::vector<Binary*>& binaries, Report& report) {
  const bool any = std::ranges::any_of(binaries, [&](const Binary* binary) { return is_loadable(system, *binary); });
  for (const Binary* binary : binaries) {
    const auto name = base_name(binary->path);
    if (const ElfFacts* facts = binary->facts()) {
      const bool modelled = facts->machine == "x86_64" || facts->machine == "aarch64";
      // Beside files for this machine, those for others are alternatives.
      if (any || facts->machine == "gpu" || (modelled && (system.machine.empty() || facts->machine == system.machine)))
        continue;
      const auto cause = fmt::format("it is built for {}, not for {}", facts->machine,
                                     system.machine.empty() ? "x86_64 or aarch64" : system.machine);
      report.unchecked.push_back(unreadable(*binary, Error(cause, Error::Kind::opaque)));
    } else if (!binary->reading->problem.empty() ||
               (contains(name, ".so") &&
                !(name.starts_with("lib") && binary->size > 0 && binary->size <= kLinkerScriptSize))) {
      report.unchecked.push_back(unreadable(*binary, binary->problem()));
    }
  }
}

/// Says what the verdict rests on, and lists the libraries that could not be read.
void sum_up(const std::string& subject, const Modules& modules, Report& report) {
  std::set<const Binary*> files;
  std::set<std::string> assumed;
  std::set<std::string> preloaded;
  std::vector<std::string> passed_over;
  std::vector<std::string> plug_ins;
  bool sound = true;
  for (const Module& module : modules) {
    if (module.passed_over) {
      (module.optional ? plug_ins : passed_over).push_back(code(module.root().object()));
      continue;
    }
    sound = sound && module.faults.empty();
    for (const Loaded& object : module.map) {
      files.insert(object.binary);
      for (const auto& [name, state, binary] : object.dependencies) {
        if (state == Dependency::State::assumed) assumed.insert(is_glibc_library(name) ? "glibc" : code(name));
        if (state == Dependency::State::preloaded) preloaded.insert(code(name));
        if (state == Dependency::State::unreadable) add_once(report.unchecked, unreadable(*binary, binary->problem()));
        sound = sound && state != Dependency::State::unreadable;
      }
    }
  }
  if (files.empty()) return;
  auto sentence = fmt::format(fmt::runtime(sound ? "All symbols of {} resolve, in {}." : "Followed {} through {}."),
                              subject, counted(files.size(), "file"));
  if (!assumed.empty()) sentence += fmt::format(" Taken as present: {}.", prose_list({assumed.begin(), assumed.end()}));
  if (!preloaded.empty())
    sentence += fmt::format(" Taken as loaded before: {}.", prose_list({preloaded.begin(), preloaded.end()}));
  if (!passed_over.empty())
    sentence += fmt::format(" Left out as builds for other systems: {}.", prose_list(passed_over));
  if (!plug_ins.empty()) sentence += fmt::format(" Left out as optional plug-ins: {}.", prose_list(plug_ins));
  report.checked.push_back(std::move(sentence));
}

}  // namespace

Report check_packages(const std::vector<Package>& consumers, const std::vector<Package>& providers,
                      const System& system, const CheckOptions& options) {
  FileSpace space(pointers_to(consumers, providers), system);
  auto own = space.packages();
  const auto given = pointers_to(consumers);
  std::erase_if(own, [&](const Package* package) { return !std::ranges::binary_search(given, package); });
  std::vector<Binary*> binaries;
  for (const Package* consumer : own) extend(binaries, space.binaries(*consumer));
  space.read(binaries);

  PythonImports imports(space);
  FaultFinder finder(imports);
  std::deque<Modules> loaded;
  std::vector<const Module*> chosen;
  Report report;
  Report further;
  for (const Package* consumer : own) {
    const auto before = report.unchecked.size();
    list_unloadable(system, space.binaries(*consumer), report);
    const bool complete = report.unchecked.size() == before;
    Modules& modules = loaded.emplace_back(load_modules(space, imports, finder, *consumer));
    judge_modules(space, imports, modules);
    for (const Module& module : modules) {
      if (!module.passed_over) chosen.push_back(&module);
    }
    sum_up((complete ? "" : "the readable files of ") + code(consumer->label()), modules, report);
    if (modules.empty() && complete && !system.is_this_machine())
      report.checked.push_back(code(consumer->label()) + " holds nothing for the dynamic loader.");
    report_api_mismatches(space, *consumer, modules, further);
    report_internals(space, *consumer, modules, further);
    report_lost_libraries(space, *consumer, modules, options.lost, further);
    if (!options.all_rules) continue;
    report_cuda_mismatch(*consumer, modules, further);
    report_gpu_code(system, *consumer, modules, further);
    report_tag_mismatches(space, *consumer, further);
    report_duplicates(space, *consumer, modules, further);
  }
  if (options.all_rules) report_overwrites(space, own, further);
  report_faults(space, chosen, {options.explain, options.explain, options.sandboxed}, report);
  report_load_order(space, imports, chosen, report);
  extend(report.findings, further.findings);
  extend(report.unchecked, further.unchecked);
  extend(report.unchecked, imports.unread());
  return report;
}

Opened open_by_name(const std::string& name, const std::vector<Package>& packages, const System& system) {
  FileSpace space(pointers_to(packages), system);
  auto copies = copies_on_path(space, {}, 0, name);
  std::erase_if(copies, [&](const auto& copy) {
    return space.facts(*copy.binary) != nullptr && !is_loadable(system, *copy.binary);
  });
  Opened opened;
  if (!copies.empty()) opened.path = copies.front().path;
  for (const auto& copy : copies_anywhere(space, name, system.machine)) {
    if (!opened.path.empty() && copy.binary == copies.front().binary) continue;
    opened.others.push_back(copy.path);
    copies.push_back(copy);
  }
  if (opened.path.empty()) {
    Finding finding{.rule = Rule::missing_library, .headline = code(name) + " will not be found"};
    finding.message = fmt::format("{} is opened by its bare name, which fails at run time. {}", code(name),
                                  describe_missing_library(space, name, system.machine, finding));
    opened.report.findings.push_back(std::move(finding));
    return opened;
  }
  Binary& library = *copies.front().binary;
  if (library.facts() == nullptr) {
    opened.report.unchecked.push_back(unreadable(library, library.problem()));
    return opened;
  }
  PythonImports imports(space);
  Modules modules(1);
  modules[0].map = load_binary(space, library);
  modules[0].faults = FaultFinder(imports).find(modules[0].map, false);
  extend(modules[0].faults, stack_faults(system, imports, modules[0].map));
  report_faults(space, {&modules[0]}, {}, opened.report);
  report_copies(space, name, copies, true, opened.report);
  sum_up(code(opened.path), modules, opened.report);
  extend(opened.report.unchecked, imports.unread());
  return opened;
}

std::set<std::string> libraries_on_path(const std::set<std::string>& names, const std::vector<const Package*>& packages,
                                        const System& system) {
  FileSpace space(packages, system);
  auto found = names;
  std::erase_if(found, [&](const std::string& name) { return copies_on_path(space, {}, 0, name).empty(); });
  return found;
}

std::vector<LoadedLibrary> loaded_libraries(const Package& consumer, const std::vector<const Package*>& packages,
                                            const System& system) {
  FileSpace space(packages, system);
  space.read(space.binaries(consumer));
  PythonImports imports(space);
  std::vector<LoadedLibrary> libraries;
  for (Binary* binary : space.binaries(consumer)) {
    if (!is_loadable(system, *binary)) continue;
    const LinkMap map = load_binary(space, *binary, imports.before(consumer));
    for (const auto& dependency : map.front().dependencies) {
      if (dependency.mapped())
        libraries.push_back({std::string(dependency.name), dependency.binary->path, dependency.binary->package});
    }
  }
  return libraries;
}

}  // namespace abibot
