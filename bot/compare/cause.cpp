#include "bot/compare/cause.hpp"

#include <string>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// The distribution whose own move takes this one along; null if there is none.
const Installed* dragged_by(const Installed& moved, const Environment& head, const Scope& scope) {
  for (const Replacement& replacement : head.replacements) {
    if (replacement.before.name == moved.name && scope.moved.contains(replacement.by)) return head.find(replacement.by);
  }
  if (scope.pinned.contains(moved.name)) return nullptr;
  for (const auto& name : scope.pinned) {
    if (head.dependencies_of({name}).contains(moved.name)) return head.find(name);
  }
  return nullptr;
}

}  // namespace

std::string cause_of(const Finding& finding, const Environment& base, const Environment& head,
                     const NativeDifference& difference) {
  if (finding.object.empty()) return {};
  auto names = finding.related;
  names.push_back(finding.subject);
  for (const auto& name : names) {
    const Installed* before = base.find(name);
    const Installed* after = head.find(name);
    if (before == nullptr || after == nullptr || before->version.empty() || after->version.empty()) continue;
    if (before->version == after->version || !difference.distributions.contains(name)) continue;
    if (const Installed* dependent = dragged_by(*after, head, difference.scope)) {
      return fmt::format("{} replaces {} with {}", code(dependent->label()), before->label(), after->version);
    }
    if (after->origin == Installed::Origin::image || after->origin == Installed::Origin::stated) {
      return fmt::format("{} brings {}", code(head.runtime.reference), after->label());
    }
    if (name != finding.subject) return fmt::format("{} replaces {}", code(after->label()), before->version);
  }
  const bool moved_itself = difference.scope.pinned.contains(finding.subject) && finding.folder.empty();
  if (moved_itself || base.runtime.reference.empty()) return {};
  return difference.image_moved ? "The image moves to " + code(head.runtime.reference) : "";
}

}  // namespace abibot
