#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/location.hpp"
#include "abibot/pin.hpp"
#include "abibot/unchecked.hpp"

// Prose in a report is plain text in which `backticks` mark code. Renderers escape everything else, so it may hold
// what a pull request or a package wrote.

namespace abibot {

enum class Rule {
  header_change,
  binding_does_not_compile,
  sdk_runtime_skew,
  lock_mismatch,
  missing_symbol,
  missing_library,
  missing_version,
  layout_mismatch,
  cuda_mismatch,
  gpu_code_missing,
  tag_mismatch,
  pin_replaced,
  duplicate_library,
  unresolvable,
  built_before_replacement,
  c_api_mismatch,
  internals_mismatch,
  executable_stack,
  load_order,
  stage_mismatch,
  python_mismatch,
  version_mismatch,
  gpu_code_dropped,
  ptx_too_new,
  newer_driver,
  load_failure,
};

enum class Severity { note, warning, error };

/// `added` is written `new`.
enum class Status { added, fixed, existing };

enum class Verdict { ok, warning, incomplete, error };

/// One way in which the symbol that a library provides differs from the one that is needed.
struct Difference {
  /// From 1; 0 if the difference is not in a parameter.
  int parameter = 0;
  /// Empty where only the other side has the parameter.
  std::string needed;
  std::string provided;
  /// The parameter's name, where the provider ships headers.
  std::string name;
  /// A word for the kind of difference, such as `namespace` or `string-abi`.
  std::string kind;

  bool operator==(const Difference&) const = default;
  void serialize(auto& archive) { archive(parameter, needed, provided, name, kind); }
};

/// An edit of one pin: `before`, which starts at `location`, becomes `after`.
struct Suggestion {
  Location location;
  std::string before;
  std::string after;

  bool operator==(const Suggestion&) const = default;
  void serialize(auto& archive) { archive(location, before, after); }
};

/// A rule broken for some targets. A field that does not apply stays empty.
struct Finding {
  Rule rule = Rule::header_change;
  Severity severity = Severity::error;
  Status status = Status::added;
  std::vector<std::string> targets;
  /// The pin to look at.
  Location location;

  /// The catalogue library or distribution that it is about, without a version.
  std::string subject;
  /// The libraries and distributions whose pins bear on it, besides `subject`.
  std::vector<std::string> related;

  /// A clause for the verdict line, to which " for TARGETS" can be added: "`acme-sys =2.0.0` does not compile".
  std::string headline;
  /// In a review, a clause that names the part of the change which led to it: "acme moves from 1.0 to 2.0".
  std::string cause;
  /// Of a note: a clause for the verdict line when that has no break to name.
  std::string caveat;
  /// What fails, when (compile, link, load or silently) and why.
  std::string message;
  std::string fix;
  std::vector<Suggestion> suggestions;
  /// What was read to reach it.
  std::vector<std::string> evidence;
  /// Further lines, the most important first. They may be folded and cut.
  std::vector<std::string> details;

  std::string entity;
  std::string object;
  std::string library;
  std::string version;
  std::string symbol;
  std::string provided;
  std::vector<Difference> differences;
  /// Of a missing library: the folder that holds it, off the loader's path.
  std::string folder;

  /// The reason, if it is waived.
  std::optional<std::string> waived;

  bool operator==(const Finding&) const = default;
  void serialize(auto& archive) {
    archive(rule, severity, status, targets, location, subject, related, headline, cause, caveat, message, fix,
            suggestions, evidence, details, entity, object, library, version, symbol, provided, differences, folder,
            waived);
  }
};

/// A shell command that confirms or refutes what the report says of one target.
struct Verification {
  std::string target;
  std::string command;
  std::string expect;

  bool operator==(const Verification&) const = default;
  void serialize(auto& archive) { archive(target, command, expect); }
};

/// What one target uses of one package, before and after a change. An empty side has no such pin.
struct PinState {
  std::string target;
  /// The catalogue library, else the pin's name.
  std::string subject;
  PinKind kind = PinKind::wheel;
  std::string before;
  std::string after;
  /// Of a wheel that no pin names: the pinned distribution whose requirements lead to it.
  std::string via;

  bool operator==(const PinState&) const = default;
  void serialize(auto& archive) { archive(target, subject, kind, before, after, via); }
};

/// How a target is called: `group` stands for all of its variants.
struct TargetLabel {
  std::string name;
  std::string group;
  std::string variant;

  void serialize(auto& archive) { archive(name, group, variant); }
};

/// A distribution that ends up in a target.
struct InstalledVersion {
  std::string target;
  std::string name;
  /// Empty if no source gave a release.
  std::string version;
  /// The virtual environment that holds it, unless that is the one which the target runs.
  std::string prefix;

  bool operator==(const InstalledVersion&) const = default;
  void serialize(auto& archive) { archive(target, name, version, prefix); }
};

/// Edits to files that were reviewed and found to mend errors.
struct Plan {
  std::vector<Suggestion> edits;
  /// The edits as a unified diff that `git apply` takes.
  std::string patch;
  /// Shell commands that must follow the patch. For a live environment they are the whole plan.
  std::vector<std::string> commands;
  /// The ids of the errors that it mends, and of those that it does not.
  std::vector<std::string> mends;
  std::vector<std::string> remain;
  /// Report prose: where the search looked in vain, and whether it ran out of budget.
  std::vector<std::string> notes;

  void serialize(auto& archive) { archive(edits, patch, commands, mends, remain, notes); }
};

/// The plain value that every output is drawn from.
struct Report {
  std::vector<Finding> findings;
  std::vector<Unchecked> unchecked;
  std::vector<Verification> verify;
  /// What was read and found in order, a sentence each, such as an image's digest.
  std::vector<std::string> checked;

  /// The commits of a review.
  std::string base;
  std::string head;
  /// The pins of the packages that a change moves, for each target that it affects.
  std::vector<PinState> pins;
  /// Every target of the head, affected or not.
  std::vector<TargetLabel> targets;
  /// What each target holds; only `abibot check` lists it.
  std::vector<InstalledVersion> installs;
  std::optional<Plan> plan;
  /// Sentences on what was reviewed, such as that the head does not merge.
  std::vector<std::string> remarks;

  void serialize(auto& archive) {
    archive(findings, unchecked, verify, checked, base, head, pins, targets, installs, plan, remarks);
  }

  /// Adds the other's findings, unchecked items, commands and checks, leaving out exact repeats.
  void append(const Report& other);

  /// True if there is nothing to say: no native pin moved.
  bool empty() const { return findings.empty() && unchecked.empty() && verify.empty() && pins.empty(); }
};

/// Eight hex digits from the rule, the subject and the symbol, entity, version node or soname. No release, line or
/// target goes into it.
std::string finding_id(const Finding& finding);

/// Whether a finding counts toward the verdict: it is new and not waived.
bool counts(const Finding& finding);

Verdict verdict(const Report& report);

std::vector<Rule> all_rules();

std::string_view to_string(Rule rule);
std::string_view to_string(Severity severity);
std::string_view to_string(Status status);
std::string_view to_string(Verdict verdict);

}  // namespace abibot
