#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/rules/rule.hpp"
#include "bot/rules/sdk_prose.hpp"

namespace abibot {
namespace {

/// Code that was compiled against one side of a skew.
struct User {
  /// Report prose.
  std::string name;
  std::function<bool(const Change&)> uses;
};

std::vector<User> crate_users(const SdkFacts& facts, const Stack& stack) {
  std::vector<User> users;
  for (const auto& built : stack.crates) {
    try {
      const Binding& binding = facts.binding(built.crate, *stack.sdk, built.settings);
      users.push_back(
          {code(built.crate.name), [&binding](const Change& change) { return touches(change, binding.uses); }});
    } catch (const Error&) {
      continue;  // check_bindings lists it as unchecked.
    }
  }
  return users;
}

/// The library's own files are no users: they are replaced together with what they import.
std::vector<User> binary_users(const Stack& stack, const std::vector<Package>& shipped, Report& report) {
  std::vector<User> users;
  for (const auto& package : shipped) {
    auto paths = package.binaries();
    std::erase_if(paths, [&](const std::string& path) { return matches_any(stack.library->sonames, base_name(path)); });
    const auto readings = package.read_elf(paths);
    for (std::size_t i = 0; i < paths.size(); ++i) {
      const auto name = code(base_name(paths[i])) + " of " + package.label();
      if (!readings[i].problem.empty())
        report.unchecked.push_back(
            unchecked_by(Error(readings[i].problem, readings[i].problem_kind), {Subject::Kind::file, paths[i]}, name));
      if (!readings[i].facts) continue;
      std::set<std::string, std::less<>> imports;
      for (const auto& symbol : readings[i].facts->imports) imports.emplace(readings[i].facts->name(symbol));
      users.push_back({name, [imports = std::move(imports)](const Change& change) {
                         const auto imported = [&](const std::string& symbol) {
                           return !symbol.empty() && imports.contains(symbol);
                         };
                         return std::ranges::any_of(change.symbols, imported, &SymbolChange::old_symbol) ||
                                std::ranges::any_of(change.affected, imported, &Affected::symbol);
                       }});
    }
  }
  return users;
}

class Skew {
 public:
  explicit Skew(const Stack& stack) : stack_(stack) {}

  /// Takes the breaks that code built against `built` meets in `run`.
  void add(const HeaderChanges& changes, const Sdk& built, const Sdk& run, const std::vector<User>& users) {
    for (const auto& change : changes.changes) {
      if (change.impact != Impact::binary) continue;
      const auto direction = fmt::format("From {} to {}, ", built.label, run.label);
      if (entities_.insert(change.entity).second) lines_.push_back(direction + change_title(change));
      const auto user = std::ranges::find_if(users, [&](const User& each) { return each.uses(change); });
      if (user == users.end() || std::ranges::count(errors_, change.entity, &Finding::entity) > 0) continue;
      auto& finding = errors_.emplace_back(common());
      finding.entity = change.entity;
      finding.symbol = change.old_symbol;
      finding.provided = change.new_symbol;
      finding.message = fmt::format(
          "{} is built against {} and uses {}, which differs in {}: {}. If it loads that library, it is at risk. {}",
          user->name, built.label, code(change.entity), run.label, change.summary, change.effect);
      finding.details = change.details;
    }
  }

  std::vector<Finding> findings() const {
    if (!errors_.empty() || lines_.empty()) return errors_;
    auto finding = common();
    finding.severity = Severity::warning;
    finding.message = fmt::format(
        "{} in {}. No crate or binary that was read uses these, but other code that is built against one and loads "
        "the other is at risk.",
        finding.headline, counted(lines_.size(), "place"));
    finding.details = lines_;
    return {finding};
  }

 private:
  Finding common() const {
    const RunWheel& wheel = *stack_.wheel;
    return {.rule = Rule::sdk_runtime_skew,
            .location = stack_.sdk_pin ? stack_.sdk_pin->location : Location(),
            .subject = stack_.library->name,
            .headline = fmt::format("The {} SDK {} and wheel {} differ in ABI", stack_.library->name, stack_.sdk->label,
                                    wheel.version),
            .evidence = {stack_.sdk->evidence, wheel.evidence, wheel.sdk->evidence}};
  }

  const Stack& stack_;
  std::vector<Finding> errors_;
  std::set<std::string> entities_;
  std::vector<std::string> lines_;
};

/// The library's wheels, and the distributions that require one. `check_unread` lists those that cannot be opened.
std::vector<Package> packages_built_on(const RuleInput& input, const Library& library) {
  const auto is_its_wheel = [&](const Requirement& requirement) { return has(library.wheels, requirement.name); };
  std::vector<Package> packages;
  for (const auto& [name, distribution] : input.environment.distributions) {
    if (!has(library.wheels, name) && std::ranges::none_of(distribution.requirements, is_its_wheel)) continue;
    try {
      if (const auto package = package_of(input.readers.python, distribution)) packages.push_back(*package);
    } catch (const Error&) {
      continue;
    }
  }
  return packages;
}

/// An error for each changed entity that a crate or a shipped binary uses, else one warning.
Report skew_of(const RuleInput& input, const Stack& stack) {
  const SdkFacts& facts = input.readers.sdks;
  Report report;
  if (!stack.sdk || !stack.wheel || !stack.wheel->sdk) return report;
  const Sdk& built = *stack.sdk;
  const Sdk& run = *stack.wheel->sdk;
  const auto what =
      fmt::format("the {} SDK {} against the wheel {}", stack.library->name, built.label, stack.wheel->version);
  try {
    const auto& forward = facts.changes(built, run);
    const auto& backward = facts.changes(run, built);
    report.append(header_gaps(forward, stack));
    const auto breaks = [](const HeaderChanges& changes) {
      return std::ranges::count(changes.changes, Impact::binary, &Change::impact) > 0;
    };
    Skew skew(stack);
    if (breaks(forward)) skew.add(forward, built, run, crate_users(facts, stack));
    if (breaks(backward))
      skew.add(backward, run, built, binary_users(stack, packages_built_on(input, *stack.library), report));
    report.findings = skew.findings();
    if (report.findings.empty())
      report.checked.push_back(fmt::format("No ABI difference in {}. {}", what, stack.wheel->evidence));
  } catch (const Error& error) {
    report.unchecked.push_back(unchecked_by(error, {Subject::Kind::sdk, stack.library->name}, what));
  }
  // The place to look at is the pin that the change moved.
  const auto& pin = stack.wheel->installed.pin;
  for (Finding& finding : report.findings) {
    if (pin && !input.scope.moved_sdks.contains(stack.library->name)) finding.location = pin->location;
  }
  return report;
}

}  // namespace

Report check_skew(const RuleInput& input) {
  Report report;
  for (const Stack& stack : input.stacks) report.append(skew_of(input, stack));
  return report;
}

}  // namespace abibot
