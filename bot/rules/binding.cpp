#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/rules/rule.hpp"
#include "bot/rules/sdk_prose.hpp"

namespace abibot {
namespace {

/// How many of the newest releases are tried for a crate whose version names no tag.
constexpr std::size_t kMostWitnesses = 4;

/// The SDKs that the crate may have been written for: the one beside it or with its version, else the newest ones.
std::vector<Sdk> own_sdks(const SdkFacts& facts, const Crate& crate, const Sdk& like) {
  const Library& library = *like.library;
  if (crate.checkout && !library.headers.empty() &&
      crate.checkout->repository.object_id(crate.checkout->commit, library.headers.front())) {
    return {{&library, *crate.checkout, like.platform}};
  }
  const auto version = crate.version ? parse_python_version(to_string(*crate.version)) : std::nullopt;
  std::vector<Sdk> newest;
  for (const auto& release : facts.upstream().releases(library)) {
    if (release.version == version) return {{&library, release.checkout, like.platform}};
    if (newest.size() < kMostWitnesses && !release.version.prerelease())
      newest.push_back({&library, release.checkout, like.platform});
  }
  return newest;
}

std::string error_line(const BindingError& error) {
  return code(to_string(error.location)) + ": " + error.message;
}

Finding crate_finding(Rule rule, const Stack& stack, const BuiltCrate& built) {
  return {.rule = rule,
          .location = built.pins.empty() ? Location() : built.pins.front().location,
          .subject = stack.library->name,
          .evidence = {built.crate.evidence, sdk_evidence(*stack.sdk)},
          .entity = built.crate.name};
}

Finding compile_finding(const Stack& stack, const BuiltCrate& built, const Binding& binding, const Sdk& own) {
  auto finding = crate_finding(Rule::binding_does_not_compile, stack, built);
  const auto title = crate_title(built);
  finding.headline = title + " does not compile";
  finding.message =
      fmt::format("Against the {} SDK {}, {} gives {}{} at {}. It compiles against {}.", stack.library->name,
                  stack.sdk->label(), title, counted(binding.error_count, "compile error"),
                  binding.error_count > 1 ? ", the first" : "", error_line(binding.errors.front()), own.label());
  for (const auto& error : binding.errors) finding.details.push_back(error_line(error));
  return finding;
}

Finding link_finding(const Stack& stack, const BuiltCrate& built, const std::vector<BindingError>& mismatches) {
  auto finding = crate_finding(Rule::binding_does_not_compile, stack, built);
  const auto title = crate_title(built);
  finding.headline = title + " does not match its SDK";
  const bool functions = std::ranges::all_of(
      mismatches, [](const BindingError& each) { return each.about == BindingError::About::function; });
  finding.message = fmt::format(
      "{} declares {} that the {} SDK {} does not have in that form, so a call fails to link or misbehaves. {}", title,
      counted(mismatches.size(), functions ? "function" : "item"), stack.library->name, stack.sdk->label(),
      error_line(mismatches.front()));
  for (const auto& mismatch : mismatches) finding.details.push_back(error_line(mismatch));
  return finding;
}

Finding vendored_finding(const Stack& stack, const BuiltCrate& built, const std::vector<VendoredChange>& changes) {
  auto finding = crate_finding(Rule::sdk_runtime_skew, stack, built);
  const auto& first = changes.front();
  finding.severity = first.used ? Severity::error : Severity::warning;
  finding.headline = crate_title(built) + " carries headers that differ from its SDK's";
  finding.message = fmt::format(
      "The crate is built from its own copy of {} and linked with the {} SDK {}, where {}{} differs: {}. {}",
      code(first.header), stack.library->name, stack.sdk->label(), code(first.entity),
      first.used ? ", which it uses," : "", first.summary, first.effect);
  for (const auto& change : changes) finding.details.push_back(code(change.entity) + ": " + change.summary);
  return finding;
}

void check_crate(Report& report, const SdkFacts& facts, const Stack& stack, const BuiltCrate& built,
                 const std::string& what) {
  const Binding& binding = facts.binding(built.crate, *stack.sdk);
  extend(report.unchecked, unchecked_in({Subject::Kind::crate, built.crate.name}, what, binding.unchecked));
  if (!binding.vendored.empty()) report.findings.push_back(vendored_finding(stack, built, binding.vendored));
  if (binding.errors.empty() && !binding.mismatches.empty()) {
    report.findings.push_back(link_finding(stack, built, binding.mismatches));
  } else if (binding.errors.empty() && binding.unchecked.empty()) {
    report.checked.push_back(fmt::format("{} fits the {} SDK {}. {}", code(built.crate.name + " " + built.crate.label),
                                         stack.library->name, stack.sdk->label(), built.crate.evidence));
  }
  if (binding.errors.empty()) return;

  // Errors that the crate gives everywhere come from flags or files that only its build script supplies.
  for (const auto& own : own_sdks(facts, built.crate, *stack.sdk)) {
    if (facts.binding(built.crate, own).errors.empty())
      return report.findings.push_back(compile_finding(stack, built, binding, own));
  }
  throw Error("it does not compile without its build script, not even against its own SDK: " +
                  error_line(binding.errors.front()),
              Error::Kind::opaque);
}

}  // namespace

Report check_bindings(const RuleInput& input) {
  Report report;
  for (const Stack& stack : input.stacks) {
    for (std::size_t i = 0; stack.sdk && i < stack.crates.size(); ++i) {
      const Crate& crate = stack.crates[i].crate;
      const auto what = fmt::format("{} on the SDK {}", code(crate.name + " " + crate.label), stack.sdk->label());
      const std::size_t first = report.findings.size();
      try {
        check_crate(report, input.readers.sdks, stack, stack.crates[i], what);
      } catch (const Error& error) {
        report.unchecked.push_back(unchecked_by(error, {Subject::Kind::crate, crate.name}, what));
      }
      // The place to look at is the pin that the change moved.
      const bool by_sdk =
          input.scope.moved_sdks.contains(stack.library->name) && !input.scope.pinned.contains(crate.name);
      for (std::size_t k = first; by_sdk && k < report.findings.size(); ++k)
        report.findings[k].location = stack.sdk_pin->location;
    }
  }
  return report;
}

}  // namespace abibot
