#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/report.hpp"

// What people are shown of a Report, and in which order, whether as text or as Markdown.

namespace abibot {

/// Findings that are told as one, such as the symbols that one wheel misses. The first speaks for all.
struct Topic {
  std::vector<const Finding*> findings;

  const Finding& lead() const { return *findings.front(); }
};

/// New findings by falling severity, then waived, existing and fixed ones. An existing finding is left out unless the
/// change moves one of its pins.
std::vector<Topic> topics_of(const Report& report);

/// The targets as people call them: a group's name stands for all of its variants.
std::vector<std::string> target_names(const Report& report, const std::vector<std::string>& targets);
/// The same in prose.
std::string name_targets(const Report& report, const std::vector<std::string>& targets);

/// Commands, and all the targets that have exactly them in common.
struct SharedCommands {
  std::vector<std::string> targets;
  std::vector<const Verification*> commands;
};

/// The report's verification commands, each once.
std::vector<SharedCommands> commands_by_targets(const Report& report);

/// `CUDA 12.9` for `cuda12.9`; other variants as they are.
std::string variant_title(const std::string& variant);

/// The label of a target that the report does not list is its name alone.
TargetLabel label_of(const Report& report, const std::string& target);

enum class Standing { broken, warned, still_broken, fixed, unchecked, fine };

/// The variants of one group that have the same pins and standing.
struct PinRow {
  std::string group;
  std::vector<std::string> variants;
  std::vector<PinState> pins;
  /// For each distribution that takes many others along, "15 more with acme" in place of their pins.
  std::vector<std::string> followers;
  Standing standing = Standing::fine;
};

struct PinTable {
  std::vector<PinKind> columns;
  std::vector<PinRow> rows;
  /// Whether there are several packages, so that a cell has to name its own.
  bool named = false;
  bool has_variants = false;
};

PinTable pin_table(const Report& report);
std::string_view column_title(PinKind kind);

}  // namespace abibot
