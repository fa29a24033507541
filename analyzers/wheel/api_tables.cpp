#include "analyzers/wheel/api_tables.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/rules.hpp"

// `c-api-mismatch`. A binary that was built with a later major version names that version's module, and may name the
// earlier ones to fall back on. One that names only an earlier module is refused its table.

namespace abibot {
namespace {

/// The major version for which the binary was built, going by the latest module that it names; 0 if it names none.
int api_major_asked(const ElfFacts& facts, const KnownLibrary& library) {
  if (facts.strings.cut || api_table_used(facts, library.api_tables).empty()) return 0;
  int asked = 0;
  for (const auto& [major, name] : library.api_modules) {
    if (std::ranges::binary_search(facts.strings.python_names, name)) asked = major;
  }
  return asked;
}

int major_of_release(std::string_view version) {
  constexpr std::uint64_t kLargest = 1'000'000;
  return static_cast<int>(std::min(parse_unsigned(version.substr(0, version.find('.'))).value_or(0), kLargest));
}

void report_old_tables(const KnownLibrary& library, const Package& provider, const Modules& modules, Report& report) {
  const std::string served = api_module_of(library.api_modules, provider.version);
  std::vector<const Module*> refused;
  const Binary* witness = nullptr;
  bool certain = false;
  for (const Module& module : modules) {
    const Package& consumer = *module.root().package;
    const auto old = std::ranges::find_if(module.map, [&](const Loaded& object) {
      const int asked = object.binary->package == &consumer ? api_major_asked(object.facts(), library) : 0;
      return asked != 0 && asked < major_of_release(provider.version) && library.api_modules.at(asked) != served;
    });
    if (module.passed_over || old == module.map.end()) continue;
    // A shared library of a package that can do without the provider asks for the table only when it is needed.
    const bool fails =
        module.mitigation.empty() && (is_extension_module(*old->binary) || always_requires(consumer, provider));
    refused.push_back(&module);
    if (witness == nullptr || (fails && !certain)) witness = old->binary;
    certain = certain || fails;
  }
  if (witness == nullptr) return;
  const Package& consumer = *witness->package;
  const int asked = api_major_asked(*witness->facts(), library);
  Finding finding{
      .rule = Rule::c_api_mismatch,
      .severity = certain ? Severity::error : Severity::warning,
      .subject = consumer.name,
      .related = {provider.name},
      .headline = fmt::format("{} is built for {} {}", code(consumer.label()), library.name, asked),
      .message = fmt::format("{} {} on {}: it takes the table {} from {}, as builds for {} {} do, and that release "
                             "serves it only from {}.",
                             witness->shown(), certain ? "fails to import" : "fails where it uses the C API",
                             provider.label(), code(api_table_used(*witness->facts(), library.api_tables)),
                             code(library.api_modules.at(asked)), library.name, asked, code(served)),
      .fix = fmt::format("Use a release of {} that is built for {} {}, or hold {} to {}.", consumer.name, library.name,
                         major_of_release(provider.version), provider.name, code(fmt::format("<{}", asked + 1))),
      .entity = library.name,
      .object = witness->object()};
  if (refused.size() > 1) finding.message += fmt::format(" This holds for {} of its modules.", refused.size());
  for (const Module* module : refused) finding.details.push_back(code(module->root().object()));
  report.findings.push_back(std::move(finding));
}

}  // namespace

std::string api_module_of(const std::map<int, std::string>& modules, std::string_view version) {
  const auto later = modules.upper_bound(major_of_release(version));
  return later == modules.begin() ? "" : std::prev(later)->second;
}

std::string api_table_used(const ElfFacts& facts, const std::vector<std::string>& tables) {
  const auto used = std::ranges::find_if(
      tables, [&](const std::string& table) { return std::ranges::binary_search(facts.strings.python_names, table); });
  return used == tables.end() ? "" : *used;
}

void report_api_mismatches(const FileSpace& space, const Package& consumer, const Modules& modules, Report& report) {
  for (const KnownLibrary& library : space.system().catalogue) {
    if (library.api_modules.empty() || has(library.wheels, consumer.name)) continue;
    const auto provider = std::ranges::find_if(
        space.packages(), [&](const Package* package) { return has(library.wheels, package->name); });
    if (provider != space.packages().end()) report_old_tables(library, **provider, modules, report);
  }
}

}  // namespace abibot
