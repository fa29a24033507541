#include "bot/solve/mend.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/environment/install.hpp"
#include "bot/rules/check.hpp"
#include "bot/sources/edits.hpp"

namespace abibot {
namespace {

/// The moves that one error needs, with those that only make room for others in its targets.
Moves share_of(const Finding& error, const Solution& solution, const Names& errors) {
  const auto id = finding_id(error);
  const auto targets = targets_of(error);
  Moves share;
  for (std::size_t i = 0; i < solution.moves.size(); ++i) {
    const Names& needed_for = solution.needed_for[i];
    const bool makes_room =
        std::ranges::none_of(needed_for, [&](const std::string& other) { return errors.contains(other); });
    const bool nearby =
        std::ranges::find_first_of(solution.moves[i].targets, targets) != solution.moves[i].targets.end();
    if (needed_for.contains(id) || (makes_room && nearby)) share.push_back(solution.moves[i]);
  }
  return share.empty() ? solution.moves : share;
}

bool still_stands(const Finding& error, const Solution& solution) {
  return solution.moves.empty() || std::ranges::any_of(solution.after.findings, [&](const Finding& after) {
           return is_new_error(after) && finding_id(after) == finding_id(error);
         });
}

/// `write` gives the plan of some of the solution's moves.
void give_plan(Report& report, const Solution& solution, const std::function<Plan(const Moves&)>& write) {
  Plan plan = solution.moves.empty() ? Plan() : write(solution.moves);
  Names errors;
  for (const Finding& finding : report.findings) {
    if (is_new_error(finding)) errors.insert(finding_id(finding));
  }
  for (Finding& finding : report.findings) {
    if (!is_new_error(finding)) continue;
    const auto id = finding_id(finding);
    if (solution.passed_over.contains(id)) extend(finding.details, solution.passed_over.at(id));
    if (still_stands(finding, solution)) {
      add_once(plan.remain, id);
      if (!solution.searched.contains(id)) continue;
      for (const auto& sentence : solution.searched.at(id)) add_once(plan.notes, sentence);
      finding.fix = std::string(
          trim(finding.fix + " No other release was found to work. " + join(solution.searched.at(id), " ")));
      continue;
    }
    add_once(plan.mends, id);
    const Moves share = share_of(finding, solution, errors);
    const Plan own = share.size() == solution.moves.size() ? plan : write(share);
    const std::string remedy = std::exchange(finding.fix, instructions_for(share));
    if (!own.commands.empty())
      finding.fix += fmt::format(" {} {}.", own.edits.empty() ? "Run" : "Then run", code(join(own.commands, " && ")));
    // A project may set its loader's path in a place that no edit reaches.
    if (!finding.folder.empty() && std::ranges::count(share, Move::Kind::library_path, &Move::kind) == 0)
      finding.fix += " Another way, which was not tried: " + remedy;
    finding.suggestions = own.edits;
  }
  if (solution.out_of_budget && !plan.remain.empty()) {
    plan.notes.push_back(
        fmt::format("The search stopped at its budget of {} trials for each kind of fix.", kTrialsForEachPreference));
  }
  report.plan = std::move(plan);
}

std::optional<std::string> edited_commit(const Snapshot& head, const Edits& edits) {
  const Checkout& checkout = head.checkout;
  const auto files = edited_files(checkout.repository, checkout.commit, edits.suggestions);
  return files ? std::optional(checkout.repository.commit_edits(checkout.commit, *files)) : std::nullopt;
}

Environment with_moves(const Readers& readers, Environment environment, const Moves& moves) {
  auto system = std::make_shared<System>(*environment.system);
  Install install;
  for (const Move& move : moves) {
    if (move.kind == Move::Kind::library_path) system->library_path.insert(system->library_path.begin(), move.value);
    if (move.kind == Move::Kind::wheel) install.pins.push_back({.name = move.name, .text = "==" + move.value});
  }
  environment.system = std::move(system);
  if (!install.pins.empty()) run_install(readers.python, environment, install, {});
  return environment;
}

Plan commands_for(const Environment& environment, const Moves& moves) {
  Plan plan;
  std::vector<std::string> requests;
  for (const Move& move : moves) {
    if (move.kind == Move::Kind::wheel) requests.push_back(move.name + "==" + move.value);
    if (move.kind != Move::Kind::library_path) continue;
    plan.commands.push_back(
        fmt::format("export LD_LIBRARY_PATH={}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}", shell_quote(move.value)));
  }
  if (requests.empty()) return plan;
  // An environment that uv made has no pip of its own.
  const auto python = shell_quote(environment.prefix.empty() ? "python3" : environment.prefix + "/bin/python");
  const bool has_pip = environment.find("pip") != nullptr || environment.prefix.empty();
  const auto installer = has_pip ? python + " -m pip install " : "uv pip install --python " + python + " ";
  plan.commands.insert(plan.commands.begin(), installer + shell_join(requests));
  return plan;
}

}  // namespace

std::optional<Judgement> review_moves(const Readers& readers, const Snapshot& head, const Review& review,
                                      const Moves& moves) {
  const auto edits = edits_for(readers.config, head, moves);
  const auto commit = edits ? edited_commit(head, *edits) : std::nullopt;
  if (!commit || (*commit == head.checkout.commit && edits->relocked.empty())) return std::nullopt;
  Snapshot edited = take_snapshot(readers.sources, head.checkout.repository, *commit);
  edited.what_ifs = edits->relocked;
  // The plan's commands bring those lock files up to date.
  std::erase_if(edited.pins.findings, [&](const Finding& finding) {
    return std::ranges::count(edits->relocked, finding.entity, &WhatIf::file) > 0;
  });
  return review(edited);
}

Plan plan_of(const Config& config, const Snapshot& head, const Moves& moves) {
  auto edits = edits_for(config, head, moves).value();
  const Checkout& checkout = head.checkout;
  Plan plan{.patch = checkout.repository.patch(checkout.commit, edited_commit(head, edits).value())};
  plan.edits = std::move(edits.suggestions);
  if (!edits.commands.empty()) plan.commands = {join(edits.commands, " && ")};
  return plan;
}

void mend_repository(const Readers& readers, const Snapshot& head, const Review& review, Judgement& judgement) {
  if (std::ranges::none_of(judgement.report.findings, is_new_error)) return;
  const Judge judge = [&](const Moves& moves) { return review_moves(readers, head, review, moves); };
  give_plan(judgement.report, search(readers, judgement, judge),
            [&](const Moves& moves) { return plan_of(readers.config, head, moves); });
}

void mend_environment(const Readers& readers, const Environment& environment, Report& report) {
  if (std::ranges::none_of(report.findings, is_new_error)) return;
  const auto judge_all = [&](Environment tried) {
    Report result = check(readers, tried, whole_scope(readers.config, tried));
    return Judgement{std::move(result), {{"", {std::move(tried)}}}};
  };
  const Judge judge = [&](const Moves& moves) { return judge_all(with_moves(readers, environment, moves)); };
  give_plan(report, search(readers, {report, {{"", {environment}}}}, judge),
            [&](const Moves& moves) { return commands_for(environment, moves); });
}

}  // namespace abibot
