#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/absence.hpp"
#include "analyzers/wheel/platform.hpp"
#include "analyzers/wheel/rules.hpp"

namespace abibot {
namespace {

/// A fault and the module whose loading meets it.
struct Failure {
  const Module* module = nullptr;
  Fault fault;
  /// The library that is there, if the fault is only that nothing may load it.
  const Binary* doubtful = nullptr;

  bool is_mitigated() const { return doubtful != nullptr || !module->mitigation.empty(); }
};

std::vector<Failure> distinct_failures(const std::vector<const Module*>& modules) {
  std::vector<Failure> failures;
  std::map<std::tuple<const Binary*, std::string_view, std::string_view, std::string_view>, std::size_t> known;
  const auto add = [&](const Failure& failure) {
    const Fault& fault = failure.fault;
    const auto [entry, first] =
        known.try_emplace({fault.object->binary, fault.library, fault.version, fault.symbol}, failures.size());
    if (first) failures.push_back(failure);
    if (failures[entry->second].is_mitigated() && !failure.is_mitigated()) failures[entry->second] = failure;
  };
  for (const Module* module : modules) {
    for (const auto& fault : module->faults) add({module, fault});
    for (const Loaded& object : module->map) {
      for (const auto& dependency : object.dependencies) {
        if (dependency.state == Dependency::State::doubtful)
          add({module, {Rule::missing_library, &object, dependency.name}, dependency.binary});
      }
    }
  }
  return failures;
}

std::string owner_label(const Binary& binary) {
  return code(binary.package->version.empty() ? std::string(base_name(binary.path)) : binary.package->label());
}

/// The fields that all these rules share. The message ends where the needed thing is named.
Finding start_finding(const Failure& failure) {
  const Binary& object = *failure.fault.object->binary;
  const Binary& root = failure.module->root();
  // A library that belongs to no distribution is known to people by the package that links it.
  const Binary& known = object.package->version.empty() && !root.package->version.empty() ? root : object;
  Finding finding{.rule = failure.fault.rule,
                  .severity = failure.is_mitigated() ? Severity::warning : Severity::error,
                  .subject = object.package->name,
                  .headline = owner_label(known) + (failure.is_mitigated() ? " may not load" : " will not load"),
                  .object = object.object()};
  const auto* fails = failure.doubtful != nullptr ? "may fail to load" : "fails to load";
  finding.message = &object == &root
                        ? fmt::format("{} {}: it needs ", root.shown(), fails)
                        : fmt::format("{} {}: {}, which it links, needs ", root.shown(), fails, object.shown());
  relate(finding, *root.package);
  return finding;
}

/// A copy of a linked library that lost to the loaded one, and would have done.
void note_shadowed(FileSpace& space, const Failure& failure, Finding& finding) {
  const Fault& fault = failure.fault;
  const Dependency* loaded = fault.object->dependency(finding.library);
  if (loaded == nullptr || !loaded->mapped()) return;
  for (const auto& [path, copy] : copies_anywhere(space, finding.library, fault.object->facts().machine)) {
    const ElfFacts* facts = copy->facts();
    if (copy == loaded->binary || facts == nullptr) continue;
    if (fault.symbol.empty() ? facts->defines_version(fault.version)
                             : facts->provides(fault.symbol, symbol_hash(fault.symbol), fault.version)) {
      finding.message +=
          fmt::format(" The copy at {} has it, but {} is found first.", code(path), code(loaded->binary->path));
      finding.fix = fmt::format("Remove {}, or have the loader search {} before it.", code(loaded->binary->path),
                                code(folder_of(path)));
      relate(finding, *copy->package);
      return;
    }
  }
}

void finish_library(FileSpace& space, const Failure& failure, Finding& finding) {
  const Fault& fault = failure.fault;
  finding.message += code(fault.library) + ". " +
                     describe_missing_library(space, fault.library, fault.object->facts().machine, finding);
  if (failure.doubtful != nullptr) finding.message += " It is found only if Python code has loaded it before.";
  const ElfFacts& facts = fault.object->facts();
  if (const auto& path = facts.runpath ? facts.runpath : facts.rpath) {
    finding.evidence.push_back(
        fmt::format("Its {} is {}.", facts.runpath ? "RUNPATH" : "RPATH", code(shorten(*path, 400))));
  }
  // The library may be one that a provider used to hold.
  for (const auto& dependency : fault.object->dependencies) {
    if (dependency.mapped() && !is_system_library(dependency.name)) relate(finding, *dependency.binary->package);
  }
}

void finish_symbol(const Failure& failure, const WantedSymbol& wanted, const NearestExport& nearest, bool explained,
                   Finding& finding) {
  const Loaded& object = *failure.fault.object;
  const Package& package = *object.binary->package;
  finding.library = failure.fault.library;
  const auto instead = describe_nearest(wanted, nearest, finding);
  finding.message += shown_symbol(wanted, nearest) + ". " + (explained ? instead : "No library defines it.");
  const bool abi3 = contains(object.binary->member, ".abi3.") ||
                    std::ranges::any_of(package.tags, [](const std::string& tag) { return contains(tag, "-abi3-"); });
  if (abi3 && wanted.symbol.starts_with("_Z"))
    finding.message += " The `abi3` tag covers CPython only, and not the C++ libraries that a module links.";

  if (nearest.library != nullptr) relate(finding, *nearest.library->package);
  for (const auto& dependency : object.dependencies) {
    if (nearest.symbol.empty() && dependency.mapped()) relate(finding, *dependency.binary->package);
  }
  const auto provider = nearest.library != nullptr ? owner_label(*nearest.library) : "the installed libraries";
  finding.fix = is_python_symbol(wanted.symbol)
                    ? "Use a build for this version of Python."
                    : fmt::format("Use a build of {} made for {}, or the release that it was built against.",
                                  owner_label(*object.binary), provider);
}

}  // namespace

void report_faults(FileSpace& space, const std::vector<const Module*>& modules, const NearestOptions& options,
                   Report& report) {
  const auto failures = distinct_failures(modules);
  std::map<const Loaded*, std::vector<const Binary*>> scopes;
  std::vector<WantedSymbol> wanted;
  for (const auto& [module, fault, doubtful] : failures) {
    if (fault.rule != Rule::missing_symbol) continue;
    const auto [scope, first] = scopes.try_emplace(fault.object);
    for (std::size_t i = 0; first && i < module->map.size(); ++i) {
      if (&module->map[i] != fault.object) scope->second.push_back(module->map[i].binary);
    }
    wanted.push_back(wanted_symbol(fault.symbol, fault.version, scope->second));
  }
  const auto nearest = nearest_exports(wanted, options);

  std::size_t next = 0;
  for (const auto& failure : failures) {
    const Fault& fault = failure.fault;
    Finding finding = start_finding(failure);
    if (fault.rule == Rule::missing_library) {
      finish_library(space, failure, finding);
    } else if (fault.rule == Rule::executable_stack) {
      describe_stack_fault(space.system(), *fault.object->binary, finding);
    } else if (fault.rule == Rule::missing_version) {
      const Binary* library = fault.object->dependency(fault.library)->binary;
      finding.message += fmt::format("version {} of {}. {}", code(fault.version), code(fault.library),
                                     describe_missing_version(fault.library, fault.version, library, finding));
    } else {
      finish_symbol(failure, wanted[next], nearest[next], options.demangle, finding);
      ++next;
    }
    if (!(fault.version.empty() && fault.symbol.empty()) && options.demangle) note_shadowed(space, failure, finding);
    // conda ships a package with all its modules, and their libraries as separate packages that few people install.
    if (failure.module->optional && space.system().is_this_machine()) finding.severity = Severity::note;
    if (!failure.module->mitigation.empty()) finding.message += " " + failure.module->mitigation;
    report.findings.push_back(std::move(finding));
  }
}

}  // namespace abibot
