// Conditionals and loops.

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/shell/conditions.hpp"
#include "bot/recipe/shell/regex.hpp"
#include "bot/recipe/shell/shell.hpp"

namespace abibot {
namespace {

bool same_texts(const std::vector<PlacedText>& a, const std::vector<PlacedText>& b) {
  return std::ranges::equal(a, b, {}, &PlacedText::text, &PlacedText::text);
}

/// Leaves in `state` what holds whichever of two branches ran.
void merge_states(ShellState& state, ShellState other, const Location& location) {
  for (const auto& [name, variable] : state.variables) other.variables.try_emplace(name);
  for (auto& [name, theirs] : other.variables) {
    ShellVariable& ours = state.variables[name];
    ours.exported = ours.exported || theirs.exported;
    if (same_texts(ours.values, theirs.values)) continue;
    if (name.ends_with("PATH")) {
      // A folder that is added to a search path if it exists does no harm where it does not.
      const auto size = [](const ShellVariable& path) { return path.values.empty() ? 0 : path.values[0].text.size(); };
      if (size(theirs) > size(ours)) ours.values = theirs.values;
      continue;
    }
    // Of a list that one branch adds to, the start is still known.
    ours.values.erase(std::ranges::mismatch(ours.values, theirs.values, {}, &PlacedText::text, &PlacedText::text).in1,
                      ours.values.end());
    ours.values.push_back(computed_at(unknown_value(name), location));
    ours.keys.reset();
  }
  if (state.folder != other.folder) state.folder = "/" + unknown_value("PWD");
  state.functions.merge(other.functions);
}

}  // namespace

Truth Shell::branch(Truth condition, const std::function<Truth()>& taken, const std::function<Truth()>& otherwise) {
  if (condition != Truth::maybe) return condition == Truth::yes ? taken() : otherwise();
  spend(3 * state.variables.size() + state.functions.size());
  const std::size_t printed = output_ == nullptr ? 0 : output_->text.size();
  ShellState before = state;
  ++doubt_;
  const Truth first_status = taken();
  const Flow first_flow = std::exchange(flow_, Flow::next);
  ShellState first = std::exchange(state, std::move(before));
  --doubt_;
  // In a build that works, a branch that fails it is not the one that runs.
  const bool first_fails = first_flow == Flow::exit && first_status == Truth::no;
  doubt_ += first_fails ? 0 : 1;
  const Truth second_status = otherwise();
  doubt_ -= first_fails ? 0 : 1;
  if (first_fails) return second_status;

  if (output_ != nullptr && output_->text.size() > printed) {
    *output_ = output_->substr(0, printed);
    print(computed_at(unknown_value("if") + "\n", location_));
  }
  if (flow_ == Flow::exit) {
    state = std::move(first);
    flow_ = first_flow;
    return first_status;
  }
  if (first_flow != Flow::exit) merge_states(state, std::move(first), location_);
  if (first_flow != flow_) {
    const auto leaves = [](Flow flow) { return flow == Flow::break_loop || flow == Flow::leave_function; };
    perhaps_left_ = perhaps_left_ || leaves(first_flow) || leaves(flow_);
    if (first_flow != Flow::exit) flow_ = Flow::next;
  }
  return first_status == second_status ? first_status : Truth::maybe;
}

Truth Shell::run_conditional(const ShellNode& node, std::size_t first, Use use) {
  const auto& parts = node.children;
  for (; first + 1 < parts.size(); first += 2) {
    const Truth condition = execute(*parts[first], Use::condition);
    if (flow_ != Flow::next) return condition;
    if (condition == Truth::no) continue;
    // Past the limit the later branches are left out, so that a long `elif` chain cannot exhaust the stack.
    return branch(
        condition, [&] { return execute(*parts[first + 1], use); },
        [&] { return doubt_ > kDeepestShellNesting ? Truth::maybe : run_conditional(node, first + 2, use); });
  }
  return first < parts.size() ? execute(*parts[first], use) : Truth::yes;
}

Truth Shell::run_selection(const ShellNode& node, const PlacedText& subject, std::size_t first, Use use) {
  for (; first < node.children.size(); ++first) {
    const ShellNode& arm = *node.children[first];
    Truth matches = Truth::no;
    for (const ShellWord& word : arm.words) matches = std::max(matches, matches_pattern(subject.text, pattern(word)));
    spend(10 * arm.words.size());
    if (matches == Truth::no) continue;
    return branch(
        matches, [&] { return execute(arm, use); },
        [&] { return doubt_ > kDeepestShellNesting ? Truth::maybe : run_selection(node, subject, first + 1, use); });
  }
  return Truth::yes;
}

bool Shell::loop_goes_on(int turn) {
  if (flow_ == Flow::continue_loop) flow_ = Flow::next;
  const bool goes_on = flow_ == Flow::next && !perhaps_left_;
  if (flow_ == Flow::break_loop) flow_ = Flow::next;
  if (goes_on && turn > kLoopTurnLimit) {
    throw Error(fmt::format("a loop has more than the limit of {} turns", kLoopTurnLimit), Error::Kind::limit);
  }
  return goes_on;
}

Truth Shell::run_for(const ShellNode& node) {
  const bool outer = std::exchange(perhaps_left_, false);
  Truth status = Truth::yes;
  int turn = 0;
  for (PlacedText& item : fields(node.words)) {
    assign(node.name, std::move(item));
    status = execute(*node.children[0], Use::ignored);
    if (!loop_goes_on(++turn)) break;
  }
  perhaps_left_ = outer;
  return status;
}

Truth Shell::run_while(const ShellNode& node) {
  const bool outer = std::exchange(perhaps_left_, false);
  Truth status = Truth::yes;
  for (int turn = 1;; ++turn) {
    const Truth condition = execute(*node.children[0], Use::condition);
    if (condition != Truth::no && flow_ == Flow::next) {
      status = branch(condition, [&] { return execute(*node.children[1], Use::ignored); }, [&] { return status; });
    }
    // One turn stands for all that a loop of unknown length makes.
    if (!loop_goes_on(condition == Truth::yes ? turn : 0) || condition != Truth::yes) break;
    if (node.children.size() > 2) execute(*node.children[2], Use::ignored);
  }
  perhaps_left_ = outer;
  return status;
}

Truth Shell::run_test(const ShellNode& node) {
  location_ = node.location;
  std::vector<PlacedText> words;
  for (std::size_t i = 0; i < node.words.size(); ++i) {
    const auto sign = i == 0 ? "" : literal_text(node.words[i - 1]);
    if (sign == "=" || sign == "==" || sign == "!=" || sign == "=~") {
      words.push_back(computed_at(pattern(node.words[i], sign == "=~" ? ".*+?[](){}|^$\\" : "*?[]\\"), location_));
    } else {
      words.push_back(expand(node.words[i]));
    }
  }
  return outcome_of_test(words, true, *this);
}

}  // namespace abibot
