#include "bot/review/sdk/fixes.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/review/sdk/rules.hpp"

namespace abibot {
namespace {

/// Each release that is tried costs a parse of the binding.
constexpr std::size_t kMostTries = 6;

/// A way out, as a clause in the imperative, with the edits that make it.
struct Remedy {
  std::string clause;
  std::vector<Suggestion> edits;
};

bool sdk_moved(const StackChange& change) {
  return !change.before.sdk_pin || change.before.sdk_pin->text != change.after.sdk_pin->text;
}

const BuiltCrate* crate_named(const Stack& stack, const std::string& name) {
  const auto found = std::ranges::find(stack.crates, name, [](const BuiltCrate& built) { return built.crate.name; });
  return found != stack.crates.end() ? &*found : nullptr;
}

bool crate_fits(const SdkFacts& facts, const Crate& crate, const Sdk& sdk) {
  const Binding& binding = facts.binding(crate, sdk);
  const bool blind = std::ranges::any_of(binding.unchecked, [](const Unchecked& item) { return item.what.empty(); });
  return !blind && binding.errors.empty() && binding.mismatches.empty() &&
         (binding.vendored.empty() || !binding.vendored.front().used);
}

/// A crate that is ahead of its SDK goes back, newest first. One that is behind goes up to the SDK, then past it.
std::vector<CargoVersion> crate_candidates(const SdkFacts& facts, const Crate& crate, const Sdk& sdk) {
  const auto level = version_of_tag(*sdk.library, sdk.checkout.ref);
  const auto above_sdk = [&](const CargoVersion& version) {
    return !level || parse_python_version(to_string(version)) > level;
  };
  const bool ahead = !crate.version || above_sdk(*crate.version);
  std::vector<CargoVersion> likely;
  std::vector<CargoVersion> others;
  for (const auto& release : facts.crates().releases(*sdk.library, crate.name).releases) {
    const auto& version = release.version;
    if (release.yanked || version.prerelease() || version == crate.version) continue;
    if (ahead ? !crate.version || version < *crate.version : !above_sdk(version) && version > *crate.version) {
      likely.push_back(version);
    } else if (version > *crate.version) {
      others.insert(others.begin(), version);
    }
  }
  likely.resize(std::min(likely.size(), kMostTries));
  extend(likely, others);
  likely.resize(std::min(likely.size(), kMostTries + 2));
  return likely;
}

std::optional<Remedy> other_crate(const SdkFacts& facts, const StackChange& change, const BuiltCrate& built) {
  const Sdk& sdk = *change.after.sdk;
  for (const auto& version : crate_candidates(facts, built.crate, sdk)) {
    const auto crate = facts.crates().release(*sdk.library, built.crate.name, version);
    const auto fits = [&](const Sdk& each) { return crate_fits(facts, crate, each); };
    if (!fits(sdk) || !std::ranges::all_of(change.all_sdks, fits)) continue;
    const BuiltCrate* old = crate_named(change.before, crate.name);
    std::vector<std::string> labels;
    for (const auto& each : change.all_sdks) add_once(labels, each.label());
    Remedy remedy{fmt::format("{} {}, which compiles against the SDK {}",
                              old != nullptr && old->crate.version == version ? "keep" : "pin",
                              code(crate.name + " =" + crate.label), prose_list(labels))};
    for (const auto& pin : built.pins) {
      if (pin.role != PinRole::requirement || pin.text.empty() || !pin.url.empty()) continue;
      remedy.edits.push_back({pin.location, pin.text, "=" + crate.label});
    }
    return remedy;
  }
  return std::nullopt;
}

Remedy sdk_remedy(const StackChange& change, const Sdk& sdk, std::string_view why) {
  const Pin& pin = *change.after.sdk_pin;
  const bool back = change.before.sdk && change.before.sdk->checkout.commit == sdk.checkout.commit;
  const auto& ref = back ? change.before.sdk_pin->text : sdk.checkout.ref;
  return {fmt::format("{} {}{}", back ? "keep the SDK at" : "move the SDK to", code(ref), why),
          {{pin.location, pin.text, ref}}};
}

/// The SDK from before the change, then the one that has the crate's version.
std::optional<Remedy> other_sdk(const SdkFacts& facts, const StackChange& change, const BuiltCrate& built) {
  Stack trial = change.after;
  std::vector<Sdk> candidates;
  if (change.before.sdk && sdk_moved(change)) candidates.push_back(*change.before.sdk);
  const auto version = built.crate.version ? parse_python_version(built.crate.label) : std::nullopt;
  for (const auto& release : facts.upstream().releases(*trial.library)) {
    if (release.version == version) candidates.push_back({trial.library, release.checkout, trial.sdk->platform});
  }
  for (const auto& sdk : candidates) {
    if (!crate_fits(facts, built.crate, sdk)) continue;
    trial.sdk = sdk;
    const bool skewed = !check_skew(facts, trial).findings.empty();
    return sdk_remedy(change, sdk, skewed ? ", and the wheel with it" : "");
  }
  return std::nullopt;
}

std::optional<Remedy> sdk_like_wheel(const SdkFacts& facts, const StackChange& change) {
  const Sdk& run = *change.after.wheel->sdk;
  const auto fits = [&](const BuiltCrate& built) { return crate_fits(facts, built.crate, run); };
  if (!std::ranges::all_of(change.after.crates, fits)) {
    return Remedy{sdk_remedy(change, run, ", and the crate with it").clause};
  }
  return sdk_remedy(change, run, change.after.crates.empty() ? "" : ", against which the crate compiles");
}

std::optional<Remedy> wheel_like_sdk(const StackChange& change) {
  const auto version = version_of_tag(*change.after.library, change.after.sdk->checkout.ref);
  if (!version) return std::nullopt;
  const Installed& installed = change.after.wheel->installed;
  const auto exact = "==" + to_string(*version);
  const auto& pin = installed.pin;
  if (!pin || pin->kind != PinKind::wheel || pin->library != change.after.library->name) {
    return Remedy{"install " + code(installed.name + exact)};
  }
  Remedy remedy{fmt::format("pin the wheel at {} to {}", code(to_string(pin->location)), code(exact))};
  if (pin->role == PinRole::requirement && pin->url.empty() && !pin->text.empty()) {
    remedy.edits.push_back({pin->location, pin->text, parse_python_version(pin->text) ? exact.substr(2) : exact});
  }
  return remedy;
}

/// The first way that is found gives the edits.
void set_fix(Finding& finding, const std::vector<std::function<std::optional<Remedy>()>>& ways) {
  std::vector<std::string> clauses;
  std::string failure;
  for (const auto& way : ways) {
    try {
      const auto remedy = way();
      if (!remedy) continue;
      clauses.push_back(remedy->clause);
      if (finding.suggestions.empty()) finding.suggestions = remedy->edits;
    } catch (const Error& error) {
      failure = error.what();
    }
  }
  if (clauses.empty()) {
    finding.fix = failure.empty() ? "None of the nearest releases of the crate or the SDK fits."
                                  : "The search for a pin that works failed: " + failure;
    return;
  }
  finding.fix = capitalized(join(clauses, "; or ")) + ".";
}

void fix_crate(Finding& finding, const SdkFacts& facts, const StackChange& change, const BuiltCrate& built) {
  const BuiltCrate* old = crate_named(change.before, built.crate.name);
  if (old != nullptr && old->crate.key == built.crate.key && sdk_moved(change))
    finding.location = change.after.sdk_pin->location;
  set_fix(finding,
          {[&] { return other_crate(facts, change, built); }, [&] { return other_sdk(facts, change, built); }});
}

void fix_skew(Finding& finding, const SdkFacts& facts, const StackChange& change) {
  const auto& pin = change.after.wheel->installed.pin;
  std::vector<std::function<std::optional<Remedy>()>> ways = {[&] { return sdk_like_wheel(facts, change); },
                                                              [&] { return wheel_like_sdk(change); }};
  // The suggestion goes on a line that the change touched.
  if (!sdk_moved(change) && pin) {
    finding.location = pin->location;
    if (pin->kind == PinKind::wheel) std::ranges::reverse(ways);
  }
  set_fix(finding, ways);
}

}  // namespace

void add_fixes(Report& report, const SdkFacts& facts, const StackChange& change) {
  for (auto& finding : report.findings) {
    const BuiltCrate* built = crate_named(change.after, finding.entity);
    if (built == nullptr) {
      fix_skew(finding, facts, change);
      continue;
    }
    fix_crate(finding, facts, change, *built);
    if (finding.rule != Rule::binding_does_not_compile) continue;
    const auto name = shell_quote(built->crate.name);
    const auto& command = change.after.library->build_check;
    const auto& errors = facts.binding(built->crate, *change.after.sdk).errors;
    add_once(report.verify,
             Verification{change.after.target,
                          command.empty() ? "cargo clean -p " + name + " && cargo build --locked" : command,
                          fmt::format("with the SDK {} installed, {}", change.after.sdk->label(),
                                      errors.empty() ? "an undefined reference"
                                                     : "an error at " + to_string(errors.front().location))});
  }
}

}  // namespace abibot
