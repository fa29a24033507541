#include "bot/render/plan.hpp"

#include <array>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/render/markup.hpp"
#include "bot/render/outline.hpp"

namespace abibot {

bool offers_plan(const Report& report) {
  return report.plan && !report.plan->mends.empty();
}

std::string plan_sentence(const Report& report) {
  const Plan& plan = *report.plan;
  std::vector<std::string> targets;
  for (const Finding& finding : report.findings) {
    if (counts(finding) && has(plan.mends, finding_id(finding))) extend(targets, finding.targets);
  }
  const auto means = plan.patch.empty()      ? "this command"
                     : plan.commands.empty() ? "this patch"
                                             : "this patch and command";
  const auto outcome = plan.remain.empty() ? "abibot finds no error"
                                           : fmt::format("{} of {} errors are gone", plan.mends.size(),
                                                         plan.mends.size() + plan.remain.size());
  return fmt::format("With {} {}{}:", means, outcome,
                     targets.empty() || report.targets.size() == 1 ? "" : " in " + name_targets(report, targets));
}

std::string short_patch(const Plan& plan) {
  std::string text;
  std::vector<std::string> locks;
  bool in_header = false;
  bool in_lock = false;
  for (const auto line : split_lines(plan.patch)) {
    in_header = line.starts_with("diff --git ") || (in_header && !line.starts_with("@@"));
    if (in_header && line.starts_with("+++ ")) {
      const std::string file(line.substr(line.find('/') + 1));
      // A plan edits these only by putting an entry back.
      in_lock = has(std::array{"Cargo.lock", "uv.lock", "poetry.lock", "pdm.lock"}, base_name(file));
      if (in_lock) locks.push_back(file);
      if (!in_lock) text += fmt::format("@@ {} @@\n", file);
    }
    if (!in_header && !in_lock && (line.starts_with('+') || line.starts_with('-'))) text += std::string(line) + "\n";
  }
  return locks.empty() ? text : text + fmt::format("@@ {}: as before this change @@\n", join(locks, ", "));
}

std::string plan_markdown(const Plan& plan) {
  return (plan.patch.empty() ? "" : markdown_block(short_patch(plan), "diff")) +
         (plan.commands.empty() ? "" : markdown_block(join(plan.commands, "\n") + "\n", "sh"));
}

std::string plan_text(const Plan& plan, bool colour) {
  std::string text;
  const std::string patch = short_patch(plan);
  for (const auto line : split_lines(patch)) {
    const Colour shade = line.starts_with('+') ? Colour::green : line.starts_with('-') ? Colour::red : Colour::faint;
    text += "  " + paint(plain(line), shade, colour) + "\n";
  }
  for (const auto& command : plan.commands) text += "  " + plain(command) + "\n";
  return text;
}

OutputJson plan_json(const Plan& plan) {
  OutputJson json = {
      {"patch", plan.patch}, {"commands", plan.commands}, {"mends", plan.mends}, {"remain", plan.remain}};
  set_if_any(json, "notes", plan.notes);
  return json;
}

}  // namespace abibot
