#include <map>
#include <ranges>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/conventions.hpp"
#include "bot/rules/rule.hpp"
#include "bot/rules/sdk_prose.hpp"

namespace abibot {
namespace {

/// How many of the newest releases are tried for a crate whose version names no tag.
constexpr std::size_t kMostWitnesses = 4;

bool is_same_series(const PythonVersion& a, const PythonVersion& b) {
  return std::ranges::equal(a.release | std::views::take(2), b.release | std::views::take(2));
}

/// The SDKs that the crate may have been written for: the one beside it or with its version, else the last of its
/// series and the newest ones.
std::vector<Sdk> own_sdks(const SdkFacts& facts, const Crate& crate, const Sdk& like) {
  const Library& library = *like.library;
  if (crate.checkout && !library.headers.empty() &&
      crate.checkout->repository.object_id(crate.checkout->commit, library.headers.front())) {
    return {sdk_at(library, *crate.checkout, like.platform)};
  }
  const auto version = crate.version ? parse_python_version(to_string(*crate.version)) : std::nullopt;
  const std::vector<SdkRelease> releases = facts.upstream().releases(library);
  const auto sdk_of = [&](const SdkRelease& release) {
    return sdk_at(library, facts.upstream().checkout(library, release), like.platform);
  };
  const auto is_own = [&](const SdkRelease& release) { return release.version == version; };
  if (const auto own = std::ranges::find_if(releases, is_own); own != releases.end()) return {sdk_of(*own)};
  std::vector<Sdk> newest;
  const auto is_sibling = [&](const SdkRelease& release) {
    return version && is_same_series(release.version, *version);
  };
  if (const auto sibling = std::ranges::find_if(releases, is_sibling); sibling != releases.end()) {
    newest.push_back(sdk_of(*sibling));
  }
  auto stable = releases | std::views::filter([](const SdkRelease& release) { return !release.version.prerelease(); });
  for (const SdkRelease& release : stable | std::views::take(kMostWitnesses)) newest.push_back(sdk_of(release));
  return newest;
}

std::string error_line(const BindingError& error) {
  return code(to_string(error.location)) + ": " + error.message;
}

Finding crate_finding(Rule rule, const Stack& stack, const BuiltCrate& built) {
  return {.rule = rule,
          .location = built.pins.empty() ? Location() : built.pins.front().location,
          .subject = stack.library->name,
          .evidence = {built.crate.evidence, stack.sdk->evidence},
          .entity = built.crate.name};
}

Finding compile_finding(const Stack& stack, const BuiltCrate& built, const Binding& binding, const Sdk* own) {
  auto finding = crate_finding(Rule::binding_does_not_compile, stack, built);
  const auto title = crate_title(built);
  finding.headline = title + " does not compile";
  finding.message =
      fmt::format("Against the {} SDK {}, {} gives {}{} at {}.{}", stack.library->name, stack.sdk->label, title,
                  counted(binding.error_count, "compile error"), binding.error_count > 1 ? ", the first" : "",
                  error_line(binding.errors.front()), own != nullptr ? " It compiles against " + own->label + "." : "");
  for (const auto& error : binding.errors) finding.details.push_back(error_line(error));
  return finding;
}

Finding link_finding(const Stack& stack, const BuiltCrate& built, const std::vector<BindingError>& mismatches) {
  auto finding = crate_finding(Rule::binding_does_not_compile, stack, built);
  const auto title = crate_title(built);
  finding.headline = title + " does not match its SDK";
  for (const auto& mismatch : mismatches) finding.details.push_back(error_line(mismatch));
  if (mismatches.front().about == BindingError::About::release) {
    finding.headline = fmt::format("{} is for another release of {}", title, stack.library->name);
    finding.message = fmt::format("{} does not take the {} SDK {}. {}", title, stack.library->name, stack.sdk->label,
                                  error_line(mismatches.front()));
    return finding;
  }
  const bool functions = std::ranges::all_of(
      mismatches, [](const BindingError& each) { return each.about == BindingError::About::function; });
  finding.message = fmt::format(
      "{} declares {} that the {} SDK {} does not have in that form, so a call fails to link or misbehaves. {}", title,
      counted(mismatches.size(), functions ? "function" : "item"), stack.library->name, stack.sdk->label,
      error_line(mismatches.front()));
  return finding;
}

Finding vendored_finding(const Stack& stack, const BuiltCrate& built, const std::vector<VendoredChange>& changes) {
  auto finding = crate_finding(Rule::sdk_runtime_skew, stack, built);
  const auto& first = changes.front();
  finding.severity = first.used ? Severity::error : Severity::warning;
  finding.headline = crate_title(built) + " carries headers that differ from its SDK's";
  finding.message = fmt::format(
      "The crate is built from its own copy of {} and linked with the {} SDK {}, where {}{} differs: {}. {}",
      code(first.header), stack.library->name, stack.sdk->label, code(first.entity),
      first.used ? ", which it uses," : "", first.summary, first.effect);
  for (const auto& change : changes) finding.details.push_back(code(change.entity) + ": " + change.summary);
  return finding;
}

/// The symbols that the crate uses and the headers declare, but that the SDK's libraries do not define. If they lack
/// many of one family, that family belongs to a library of another package, as a driver's functions do.
std::vector<std::string> unexported_symbols(const BindingUses& uses, const ByName<Export>& exports) {
  std::map<std::string_view, std::pair<std::size_t, std::vector<std::string>>> families;
  for (const std::string& symbol : uses.symbols) {
    auto& [defined, lacking] = families[leading_word(symbol)];
    if (exports.contains(symbol)) ++defined;
    if (!exports.contains(symbol) && !uses.doubtful_symbols.contains(symbol)) lacking.push_back(symbol);
  }
  std::vector<std::string> symbols;
  for (const auto& [word, family] : families) {
    if (family.first >= family.second.size()) extend(symbols, family.second);
  }
  return symbols;
}

Finding export_finding(const Stack& stack, const BuiltCrate& built, const std::vector<std::string>& symbols) {
  auto finding = crate_finding(Rule::binding_does_not_compile, stack, built);
  finding.headline = crate_title(built) + " does not link";
  for (const std::string& symbol : symbols) finding.details.push_back(code(symbol));
  finding.message = fmt::format(
      "{} uses {} that the headers of the {} SDK {} declare and its libraries do not define: {}.", crate_title(built),
      counted(symbols.size(), "symbol"), stack.library->name, stack.sdk->label, prose_list(finding.details, "and", 3));
  return finding;
}

void check_crate(Report& report, const SdkFacts& facts, const Stack& stack, const BuiltCrate& built,
                 const std::string& what) {
  const Binding& binding = facts.binding(built.crate, *stack.sdk, built.settings);
  extend(report.unchecked, unchecked_in({Subject::Kind::crate, built.crate.name}, what, binding.unchecked));
  if (!binding.vendored.empty()) report.findings.push_back(vendored_finding(stack, built, binding.vendored));
  if (binding.errors.empty()) {
    if (!binding.mismatches.empty()) return report.findings.push_back(link_finding(stack, built, binding.mismatches));
    if (const auto symbols = unexported_symbols(binding.uses, facts.exports(*stack.sdk)); !symbols.empty())
      return report.findings.push_back(export_finding(stack, built, symbols));
    if (!binding.unchecked.empty() || !binding.vendored.empty()) return;
    report.checked.push_back(fmt::format("{} fits the {} SDK {}. {}", code(built.crate.name + " " + built.crate.label),
                                         stack.library->name, stack.sdk->label, built.crate.evidence));
    return;
  }
  if (!stack.sdk->checkout || stack.library->git.empty())
    return report.findings.push_back(compile_finding(stack, built, binding, nullptr));

  // A repository lacks what the library's build generates, so errors that the crate gives at every ref prove nothing.
  for (const auto& own : own_sdks(facts, built.crate, *stack.sdk)) {
    if (facts.binding(built.crate, own, built.settings).errors.empty())
      return report.findings.push_back(compile_finding(stack, built, binding, &own));
  }
  throw Error("it does not compile without its build script, not even against its own SDK: " +
                  error_line(binding.errors.front()),
              Error::Kind::opaque);
}

Report check_built(const RuleInput& input, const Stack& stack, const BuiltCrate& built) {
  Report report;
  const Crate& crate = built.crate;
  const std::string title = code(crate.name + " " + crate.label);
  if (built.brings_library && !stack.sdk_pin) {
    report.checked.push_back(fmt::format("{} brings its own copy of {}, so it needs no SDK. {}", title,
                                         stack.library->name, crate.evidence));
    return report;
  }
  if (!stack.sdk) return report;
  const auto what = fmt::format("{} on the SDK {}", title, stack.sdk->label);
  try {
    check_crate(report, input.readers.sdks, stack, built, what);
  } catch (const Error& error) {
    report.unchecked.push_back(unchecked_by(error, {Subject::Kind::crate, crate.name}, what));
  }
  const auto moved = [&](const Pin& pin) { return input.scope.pinned.contains(pin.name); };
  const bool by_sdk = input.scope.moved_sdks.contains(stack.library->name) &&
                      !input.scope.pinned.contains(crate.name) && std::ranges::none_of(built.pins, moved);
  const auto& sdk_pin = stack.sdk_pin ? stack.sdk_pin : stack.package_pin;
  for (Finding& finding : report.findings) {
    // The place to look at is the pin that the change moved.
    if (by_sdk && sdk_pin) finding.location = sdk_pin->location;
    if (!built.brings_library) continue;
    finding.severity = std::min(finding.severity, Severity::warning);
    finding.message +=
        " Nothing is seen to point the crate to this SDK, and it then takes its own copy of the library.";
  }
  return report;
}

}  // namespace

Report check_bindings(const RuleInput& input) {
  Report report;
  for (const Stack& stack : input.stacks) {
    for (const BuiltCrate& built : stack.crates) {
      Report own = check_built(input, stack, built);
      // Builds that differ in their features often share a fault.
      std::erase_if(own.findings, [&](const Finding& finding) {
        return std::ranges::count(report.findings, finding.message, &Finding::message) > 0;
      });
      report.append(own);
    }
  }
  return report;
}

}  // namespace abibot
