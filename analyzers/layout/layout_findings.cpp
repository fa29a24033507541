#include "analyzers/layout/layout_findings.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/layout/reach.hpp"

namespace abibot {
namespace {

/// Whether the two sides cannot help disagreeing about memory that they share.
bool corrupts(const TypeChange& change, const Reach& reach) {
  if (change.passing && reach.passed) return true;
  if (reach.grip == Grip::owned) return change.resized || change.moved || change.arguments_moved;
  return reach.grip == Grip::borrowed && change.public_moved;
}

bool concerns(const TypeChange& change, const Reach& reach) {
  return change.resized || change.moved || change.slots_moved || change.reinterpreted || change.callback_changed ||
         (change.passing && reach.passed) || (change.slots_added && reach.extended) ||
         (change.padding_filled && reach.grip == Grip::owned);
}

struct Cause {
  TypeChange change;
  /// The types that change because they hold it.
  std::vector<std::string> holders;
  bool corrupts = false;
};

/// The template that a type instantiates, else its own name.
std::string entity_of(const HeaderModel& model, const std::string& name) {
  const auto record = model.records.find(name);
  return record == model.records.end() ? name : record->second.entity;
}

/// Instantiations that change alike have one cause, which is their template.
void merge_instantiations(std::map<std::string, Cause>& causes, const HeaderModel& model) {
  std::map<std::pair<std::string, bool>, Cause*> first;
  for (auto entry = causes.begin(); entry != causes.end();) {
    const auto [lead, fresh] =
        first.try_emplace({entity_of(model, entry->first), entry->second.corrupts}, &entry->second);
    if (!fresh) {
      lead->second->holders.push_back(code(entry->first));
      extend(lead->second->holders, entry->second.holders);
    }
    entry = fresh ? std::next(entry) : causes.erase(entry);
  }
}

std::map<std::string, Cause> find_causes(const Reached& reached, const ModelPair& models) {
  std::map<std::string, TypeChange> changes;
  for (const auto& [name, reach] : reached.types) {
    const std::optional<TypeChange> change = type_change(models, name);
    if (change && concerns(*change, reach)) changes.emplace(name, *change);
  }
  std::map<std::string, Cause> causes;
  for (const auto& [name, change] : changes) {
    std::string root = name;
    for (std::size_t steps = 0; steps < changes.size() && changes.contains(changes.at(root).follows); ++steps) {
      root = changes.at(root).follows;
    }
    Cause& cause = causes[root];
    if (root == name) cause.change = change;
    if (root != name) cause.holders.push_back(code(name));
    cause.corrupts |= corrupts(change, reached.types.at(name));
  }
  merge_instantiations(causes, models.built);
  return causes;
}

/// "`open` → parameter 1 → `Options` → field `limits` → `Limits`".
std::string chain_to(const std::string& name, const Reached& reached) {
  std::string chain;
  for (const std::string* type = &name; !type->empty(); type = &reached.types.at(*type).holder) {
    chain = fmt::format(" → {} → {}{}", reached.types.at(*type).step, code(shorten(*type, 120)), chain);
  }
  return code(shorten(reached.declared.at(reached.types.at(name).symbol), 120)) + chain;
}

std::string_view consequence(const Cause& cause) {
  const TypeChange& change = cause.change;
  if (change.callback_changed && !change.resized && !change.moved)
    return "One side calls the other's function with arguments that it does not expect.";
  if (cause.corrupts)
    return "The two sides read and write it differently, so it crashes or corrupts memory at run time.";
  if (change.slots_moved || change.slots_added)
    return "A virtual call between the two sides may run the wrong function.";
  if (change.reinterpreted) return "A value that crosses between the two sides silently means something else.";
  if (change.padding_filled && !change.moved) return "The library may read a field that the binary leaves unset.";
  return "It goes wrong at run time if the binary makes such an object itself or reads a field that moved.";
}

Finding describe_cause(const std::string& name, const Cause& cause, const LayoutCase& binary, const Reached& reached) {
  const std::vector<std::string>& lines = cause.change.lines;
  const std::string object = code(base_name(binary.object));
  Finding finding = {.rule = Rule::layout_mismatch,
                     .severity = cause.corrupts && binary.known ? Severity::error : Severity::warning,
                     .entity = name,
                     .object = binary.object};
  finding.headline = fmt::format("{} {} for another layout of the types of {}", object,
                                 binary.known ? "was built" : "may have been built", binary.runs_on);
  finding.message =
      fmt::format("{} changed between {}, which {} {} built with, and {}: {}. No symbol shows it. {}", code(name),
                  binary.built_with, object, binary.known ? "was" : "may have been", binary.runs_on,
                  join({lines.begin(), lines.begin() + (lines.size() > 1 ? 2 : 1)}, "; "), consequence(cause));
  finding.fix = fmt::format("Use {}, or a build of {} for {}.", binary.built_with, object, binary.runs_on);
  finding.details.push_back("Reached by " + chain_to(name, reached));
  finding.evidence.push_back(fmt::format("{} imports {}.", object, code(reached.types.at(name).symbol)));
  if (!cause.holders.empty()) finding.details.push_back("It changes " + prose_list(cause.holders) + " too");
  for (std::size_t i = 2; i < lines.size(); ++i) finding.details.push_back(lines[i]);
  return finding;
}

}  // namespace

Report find_layout_mismatches(const LayoutCase& binary, const ModelPair& models) {
  Reached reached = reach_types(binary.imports, models.built);
  for (const std::string& symbol : binary.copied) {
    if (symbol.starts_with("_ZTV") && reached.declared.contains(symbol))
      reached.types.at(reached.declared.at(symbol)).extended = true;
  }
  Report report;
  const Subject subject = {Subject::Kind::layout, std::string(base_name(binary.object))};
  if (reached.declared.empty()) {
    report.unchecked.push_back({"type layouts of " + code(binary.object),
                                fmt::format("the headers of {} declare none of its {}", binary.built_with,
                                            counted(binary.imports.size(), "import")),
                                {},
                                Unchecked::Kind::opaque,
                                subject});
    return report;
  }
  const std::string coverage =
      fmt::format("Compared {} that {} reaches, in the headers of {} and {}; {} of its {} matched no declaration.",
                  counted(reached.types.size(), "type"), code(binary.object), binary.built_with, binary.runs_on,
                  binary.imports.size() - reached.declared.size(), counted(binary.imports.size(), "import"));
  report.checked.push_back(coverage);

  const std::map<std::string, Cause> causes = find_causes(reached, models);
  for (const bool corrupting : {true, false}) {
    for (const auto& [name, cause] : causes) {
      if (cause.corrupts != corrupting) continue;
      report.findings.push_back(describe_cause(name, cause, binary, reached));
      report.findings.back().evidence.push_back(coverage);
    }
  }

  std::vector<std::string> spoiled;
  for (const auto& [name, reach] : reached.types) {
    const std::string entity = entity_of(models.built, name);
    const auto is_spoiled = [&](const HeaderModel& model) {
      return !model.records.contains(name) && (model.spoiled.contains(name) || model.spoiled.contains(entity));
    };
    if (is_spoiled(models.built) || is_spoiled(models.running)) spoiled.push_back(code(name));
  }
  if (!spoiled.empty()) {
    report.unchecked.push_back({"the layout of " + prose_list(spoiled),
                                "a header that declares it could not be parsed",
                                {},
                                Unchecked::Kind::opaque,
                                subject});
  }
  return report;
}

}  // namespace abibot
