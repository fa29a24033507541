#pragma once

#include <optional>
#include <vector>

#include "abibot/report.hpp"
#include "bot/environment/package_set.hpp"
#include "bot/environment/readers.hpp"
#include "bot/environment/stack.hpp"
#include "bot/rules/scope.hpp"

// A rule is a function in a file of its own, and a row of the table in check.cpp. It never throws: what it cannot read
// is unchecked. It leaves `targets` empty, and `location` too if a distribution's pin is the place to look at.

namespace abibot {

/// What a rule is given.
class RuleInput {
 public:
  RuleInput(const Readers& given_readers, const Environment& given_environment, const Scope& given_scope)
      : readers(given_readers), environment(given_environment), scope(given_scope) {}

  /// Opens every wheel of the environment on the first call.
  const PackageSet& packages() const {
    if (!packages_) packages_.emplace(readers.python, environment);
    return *packages_;
  }

  const Readers& readers;
  const Environment& environment;
  const Scope& scope;
  /// One for each of the scope's libraries.
  std::vector<Stack> stacks;
  /// What the rules above it in the table have found.
  Report earlier;

 private:
  mutable std::optional<PackageSet> packages_;
};

Report check_resolvable(const RuleInput& input);
Report check_bindings(const RuleInput& input);
Report check_skew(const RuleInput& input);
Report check_unread(const RuleInput& input);
Report check_loading(const RuleInput& input);
Report check_copied_libraries(const RuleInput& input);
Report check_stages(const RuleInput& input);
Report check_copied_python(const RuleInput& input);
Report check_lockstep(const RuleInput& input);
Report check_layouts(const RuleInput& input);
Report check_replacements(const RuleInput& input);
Report check_outdated_builds(const RuleInput& input);
Report check_opened_by_name(const RuleInput& input);
Report check_duplicates(const RuleInput& input);

}  // namespace abibot
