#include "bot/recipe/shell/shell.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {

Truth Shell::run(const PlacedText& script, PlacedText* output) {
  // An earlier script may have ended in an Error.
  flow_ = Flow::next;
  doubt_ = depth_ = nesting_ = 0;
  input_.reset();
  locals_.clear();
  output_ = output;
  return run_text(script, Use::required);
}

Truth Shell::call(std::vector<PlacedText> words) {
  return dispatch(std::move(words), Use::ignored);
}

void Shell::set(const std::string& name, PlacedText value) {
  state.variables[name] = {{std::move(value)}, true};
}

PlacedText Shell::value(std::string_view name) const {
  const auto found = state.variables.find(name);
  if (found != state.variables.end() && !found->second.values.empty()) return found->second.values.front();
  if (name == "PWD") return computed_at(state.folder, location_);
  if (found != state.variables.end() || knows_all_variables) return {.gap = true};
  return computed_at(inherited_value(name), location_);
}

void Shell::spend(std::size_t hundredths) {
  budget -= static_cast<std::int64_t>(hundredths);
  if (budget < 0) {
    throw Error(fmt::format("it takes more than the limit of {} commands", kShellCommandLimit), Error::Kind::limit);
  }
}

void Shell::print(const PlacedText& text) {
  if (output_ == nullptr) return;
  spend(text.text.size() / 16 + text.pieces.size());
  output_->append(text);
}

Truth Shell::run_text(const PlacedText& script, Use use) {
  spend(script.text.size() / 8);
  const ShellScript parsed = parse_shell(script);
  const Truth status = execute(parsed.commands, use);
  if (parsed.fault && flow_ == Flow::next) {
    throw Error(fmt::format("{} is no valid shell: {}", code(to_string(parsed.fault->location)), parsed.fault->cause));
  }
  return status;
}

PlacedText Shell::capture(const std::function<void()>& body) {
  PlacedText text;
  PlacedText* outer = std::exchange(output_, &text);
  body();
  output_ = outer;
  return text;
}

Truth Shell::in_subshell(const std::function<Truth()>& body) {
  spend(state.variables.size() + state.functions.size());
  ShellState outer = state;
  auto locals = std::exchange(locals_, {});
  const Truth status = body();
  state = std::move(outer);
  locals_ = std::move(locals);
  flow_ = Flow::next;
  return status;
}

Truth Shell::execute(const ShellNode& node, Use use) {
  spend(10);
  // The limits on syntax and on calls multiply, and together would allow more than the stack holds.
  constexpr int kDeepestExecution = 400;
  if (++nesting_ > kDeepestExecution) {
    throw Error(fmt::format("its commands and calls are nested deeper than the limit of {}", kDeepestExecution),
                Error::Kind::limit);
  }
  std::optional<PlacedText> input;
  std::optional<std::string> file;
  bool appends = false;
  for (const ShellRedirection& redirection : node.redirections) {
    const std::string& sign = redirection.operation;
    PlacedText target = expand(*redirection.target);
    if (redirection.descriptor == 0 && sign == "<") {
      input = disk_.read(absolute(target.text)).value_or(computed_at(unknown_value(target.text), node.location));
    } else if (redirection.descriptor == 0 && sign.starts_with("<<")) {
      if (sign == "<<<") target.append(computed_at("\n", node.location));
      input = std::move(target);
    } else if (redirection.descriptor == 1 && sign.starts_with('>')) {
      file = sign == ">&" ? "/dev/null" : absolute(target.text);
      appends = sign == ">>";
    }
  }
  const bool redirects_input = input.has_value();
  if (redirects_input) std::swap(input, input_);
  Truth status = Truth::yes;
  if (file) {
    const PlacedText printed = capture([&] { status = execute_plain(node, use); });
    PlacedText text = appends ? disk_.read(*file).value_or(PlacedText()) : PlacedText();
    text.append(printed);
    spend(text.text.size() / 64 + text.pieces.size() / 4);
    if (!file->starts_with("/dev/")) disk_.write(*file, std::move(text));
  } else {
    status = execute_plain(node, use);
  }
  if (redirects_input) std::swap(input, input_);
  --nesting_;
  return status_ = status;
}

Truth Shell::execute_plain(const ShellNode& node, Use use) {
  using Kind = ShellNode::Kind;
  switch (node.kind) {
    case Kind::simple:
      return run_simple(node, use);
    case Kind::chain:
      return run_chain(node, use);
    case Kind::pipeline:
      return run_pipeline(node, use);
    case Kind::negation:
      return opposite(execute(*node.children[0], Use::condition));
    case Kind::subshell:
      return in_subshell([&] { return execute(*node.children[0], use); });
    case Kind::conditional:
      return run_conditional(node, 0, use);
    case Kind::selection:
      return run_selection(node, expand(node.words[0]), 0, use);
    case Kind::for_loop:
      return run_for(node);
    case Kind::while_loop:
      return run_while(node);
    case Kind::function:
      state.functions[node.name] = node.children[0];
      return Truth::yes;
    case Kind::test:
      return run_test(node);
    case Kind::arithmetic: {
      const auto number = calculate(node.words[0]);
      return number ? truth_of(*number != 0) : Truth::maybe;
    }
    case Kind::sequence:
    case Kind::arm:
      break;
  }
  Truth status = Truth::yes;
  for (std::size_t i = 0; i < node.children.size() && flow_ == Flow::next; ++i) {
    status = execute(*node.children[i], i + 1 == node.children.size() ? use : Use::ignored);
  }
  return status;
}

Truth Shell::run_chain(const ShellNode& node, Use use) {
  const auto& links = node.children;
  const bool must_succeed = use == Use::required && std::ranges::none_of(links, &ShellNode::on_failure);
  Truth status = Truth::yes;
  for (std::size_t i = 0; i < links.size() && flow_ == Flow::next; ++i) {
    const bool last = i + 1 == links.size();
    const Use own = last || use == Use::condition ? use : links[i + 1]->on_failure ? Use::alternative : Use::ignored;
    const auto run_link = [&] { return execute(*links[i], own); };
    if (links[i]->on_failure) {
      status = branch(opposite(status), run_link, [] { return Truth::yes; });
    } else {
      status = branch(status, run_link, [] { return Truth::no; });
    }
    if (must_succeed && status == Truth::maybe) status = Truth::yes;
  }
  return status;
}

Truth Shell::run_pipeline(const ShellNode& node, Use use) {
  const auto outer = input_;
  for (std::size_t i = 0; i + 1 < node.children.size(); ++i) {
    input_ = capture([&] { in_subshell([&] { return execute(*node.children[i], Use::ignored); }); });
  }
  const Truth status = in_subshell([&] { return execute(*node.children.back(), use); });
  input_ = outer;
  return status;
}

void Shell::make_assignments(const PlacedText& script) {
  make_assignments(parse_shell(script).commands);
}

void Shell::make_assignments(const ShellNode& node) {
  spend(100);
  location_ = node.location;
  for (const ShellAssignment& assignment : node.assignments) {
    if (assignment.array || assignment.appends || !assignment.subscript.empty()) continue;
    // A script's default outlives the option parser that may replace it with `$2`.
    PlacedText text = expand(assignment.values[0]);
    if ((!is_unknown(text.text) && !text.gap) || !state.variables.contains(assignment.name))
      assign(assignment.name, std::move(text));
  }
  // `: "${NAME:=value}"` assigns too.
  if (!node.words.empty() && literal_text(node.words[0]) == ":") fields(node.words);
  for (const auto& child : node.children) make_assignments(*child);
}

}  // namespace abibot
