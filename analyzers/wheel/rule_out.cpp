#include <algorithm>
#include <set>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/check.hpp"
#include "analyzers/wheel/platform.hpp"
#include "analyzers/wheel/rules.hpp"

namespace abibot {
namespace {

/// The consumer's modules on the few libraries in `part`. Any other library counts as one whose symbols are unknown, so
/// that only what is evident from those few becomes a fault.
std::optional<Finding> refusal_by(const Package& consumer, const Package& part) {
  const System system;
  FileSpace space({&consumer, &part}, system);
  space.read(space.binaries(consumer));
  PythonImports imports(space);
  FaultFinder finder(imports);
  Modules modules = load_modules(space, imports, finder, consumer);
  for (Module& module : modules) {
    const bool whole =
        std::ranges::none_of(module.faults, [](const Fault& fault) { return fault.rule == Rule::missing_library; });
    std::erase_if(module.faults, [&](const Fault& fault) {
      if (fault.rule == Rule::missing_library || fault.object->binary->package != &consumer) return true;
      // A symbol with a version may have moved, with its version, and be in a library that is left out.
      return !whole && fault.rule == Rule::missing_symbol && !fault.version.empty();
    });
  }
  judge_modules(space, imports, modules);
  std::vector<const Module*> failing;
  for (const Module& module : modules) {
    if (!module.passed_over && module.mitigation.empty()) failing.push_back(&module);
  }
  Report report;
  report_faults(space, failing, {.headers = false}, report);
  const auto decisive = std::ranges::find_if(report.findings, [&](const Finding& finding) {
    return finding.severity == Severity::error && has(finding.related, part.name) &&
           (finding.rule == Rule::missing_version || !finding.provided.empty());
  });
  return decisive == report.findings.end() ? std::nullopt : std::optional(*decisive);
}

}  // namespace

std::optional<Finding> rule_out(const Package& consumer, const Package& provider, std::uint64_t largest) {
  std::set<std::string, std::less<>> needed;
  for (const auto& reading : consumer.read_elf(consumer.binaries())) {
    if (reading.facts) needed.insert(reading.facts->needed.begin(), reading.facts->needed.end());
  }
  std::vector<std::pair<std::uint64_t, std::string>> small;
  for (const auto& path : provider.binaries()) {
    const auto size = provider.files.at(path).size;
    if (size <= largest && needed.contains(base_name(path))) small.emplace_back(size, path);
  }
  std::ranges::sort(small);
  Package part{.name = provider.name,
               .version = provider.version,
               .key = provider.key,
               .root = provider.root,
               .read_elf = provider.read_elf};
  for (const auto& [size, path] : small) {
    part.files[path].size = size;
    if (auto finding = refusal_by(consumer, part)) return finding;
  }
  return std::nullopt;
}

}  // namespace abibot
