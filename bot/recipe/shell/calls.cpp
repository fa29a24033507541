// Simple commands: assignments, functions, scripts, and the programs that only start another.

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/shell/shell.hpp"
#include "bot/recipe/shell/tools.hpp"

namespace abibot {
namespace {

struct Launcher {
  std::string_view name;
  /// The letters of its options that take a value, and the operands that stand before the command.
  std::string_view valued;
  std::size_t operands = 0;
};

constexpr std::array kLaunchers = {Launcher{"sudo", "ug"},    Launcher{"env", "u"},    Launcher{"time"},
                                   Launcher{"nohup"},         Launcher{"exec"},        Launcher{"command"},
                                   Launcher{"builtin"},       Launcher{"nice", "n"},   Launcher{"timeout", "ks", 1},
                                   Launcher{"stdbuf", "ioe"}, Launcher{"gosu", "", 1}, Launcher{"retry"},
                                   Launcher{"runuser", "u"},  Launcher{"scl", "", 2},  Launcher{"xargs", "nILPd"}};
constexpr std::array kShells = {"sh", "bash", "dash", "ash", "zsh"};
/// Scripts run these to ask a question, so they may well fail.
constexpr std::array kProbes = {"grep", "egrep", "which", "type", "hash", "command", "cmp", "diff", "pgrep", "getent"};

std::string command_text(const ShellCommand& command) {
  std::string text = command.input ? command.input->text.substr(0, 200) : "";
  for (const PlacedText& word : command.words) text += (text.empty() ? "" : " ") + word.text.substr(0, 200);
  return text;
}

/// The commands that `xargs` runs, given the words of its own options and of the command.
std::vector<std::vector<PlacedText>> xargs_commands(const ToolArguments& arguments, std::vector<PlacedText> words,
                                                    const PlacedText& input) {
  const std::string marker = arguments.value('I');
  const bool by_line = !marker.empty() || arguments.value('L') == "1";
  std::vector<std::vector<PlacedText>> commands;
  for (const auto item : by_line ? split_lines(input.text) : split_words(input.text)) {
    if (trim(item).empty() || commands.size() > kLoopTurnLimit) continue;
    if (commands.empty() || by_line || arguments.value('n') == "1") commands.push_back(words);
    if (marker.empty()) {
      for (const auto word : split_words(item)) commands.back().push_back(input.part(word));
      continue;
    }
    for (PlacedText& word : commands.back()) {
      const auto at = word.text.find(marker);
      if (at == std::string::npos) continue;
      const PlacedText after = word.substr(at + marker.size());
      word = word.substr(0, at);
      word.append(input.part(item));
      word.append(after);
    }
  }
  if (commands.empty() && !by_line && !arguments.has('r')) commands.push_back(std::move(words));
  return commands;
}

}  // namespace

void Shell::assign(const std::string& name, PlacedText text) {
  if (hooks_.assigned) hooks_.assigned(name, text);
  auto& values = state.variables[name].values;
  values.resize(std::max<std::size_t>(values.size(), 1));
  values[0] = std::move(text);
  if (auto& keys = state.variables[name].keys) keys->resize(values.size());
  if (exports_all_) state.variables[name].exported = true;
}

void Shell::assign(const ShellAssignment& assignment) {
  if (!assignment.array && assignment.subscript.empty()) {
    const auto old = state.variables.find(assignment.name);
    const bool extends = assignment.appends && old != state.variables.end() && !old->second.values.empty();
    ShellWord word = assignment.values[0];
    if (extends)
      word.insert(word.begin(), {.kind = ShellPart::Kind::variable, .text = computed_at(assignment.name, location_)});
    return assign(assignment.name, expand(word));
  }
  const bool keyed = state.variables[assignment.name].keys.has_value();
  std::vector<PlacedText> items = keyed || !assignment.array ? std::vector<PlacedText>() : fields(assignment.values);
  for (std::size_t i = 0; (keyed || !assignment.array) && i < assignment.values.size(); ++i)
    items.push_back(expand(assignment.values[i]));
  const std::string subscript = expand(assignment.subscript).text;
  const auto index = keyed ? std::nullopt : calculate(assignment.subscript);

  ShellVariable& variable = state.variables[assignment.name];
  if (assignment.array && !assignment.appends)
    variable = {{}, false, keyed ? std::optional(std::vector<std::string>()) : std::nullopt};
  spend(variable.values.size() / 8);
  for (PlacedText& item : items) {
    std::size_t at = assignment.array || !index ? variable.values.size() : static_cast<std::size_t>(*index);
    if (variable.keys) {
      const auto close = assignment.array ? item.text.find("]=") : std::string::npos;
      const std::string key = close == std::string::npos ? subscript : item.text.substr(1, close - 1);
      if (close != std::string::npos) item = item.substr(close + 2);
      add_once(*variable.keys, key);
      at = std::ranges::find(*variable.keys, key) - variable.keys->begin();
    }
    (at < variable.values.size() ? variable.values[at] : variable.values.emplace_back()) = std::move(item);
  }
}

void Shell::hide(Hidden& hidden, const std::string& name) {
  const auto found = state.variables.find(name);
  hidden.try_emplace(name, found == state.variables.end() ? std::nullopt : std::optional(found->second));
}

void Shell::restore(const Hidden& hidden) {
  for (const auto& [name, variable] : hidden) {
    state.variables.erase(name);
    if (variable) state.variables[name] = *variable;
  }
}

Truth Shell::run_simple(const ShellNode& node, Use use) {
  location_ = node.location;
  std::vector<PlacedText> words = fields(node.words);
  if (words.empty()) {
    const auto substitutes = [](const ShellAssignment& assignment) {
      return !assignment.array &&
             std::ranges::count(assignment.values[0], ShellPart::Kind::command, &ShellPart::kind) > 0;
    };
    for (const ShellAssignment& assignment : node.assignments) assign(assignment);
    return std::ranges::any_of(node.assignments, substitutes) ? status_ : Truth::yes;
  }
  if (has(std::array{"export", "readonly", "local", "declare", "typeset"}, words[0].text)) return declare(node, words);
  Hidden hidden;
  for (const ShellAssignment& assignment : node.assignments) {
    hide(hidden, assignment.name);
    assign(assignment);
    state.variables[assignment.name].exported = true;
  }
  const Truth status = dispatch(std::move(words), use);
  restore(hidden);
  return status;
}

Truth Shell::dispatch(std::vector<PlacedText> words, Use use) {
  spend(100);
  if (depth_ > kCallDepthLimit) {
    throw Error(fmt::format("scripts and functions call each other deeper than the limit of {}", kCallDepthLimit),
                Error::Kind::limit);
  }
  ++depth_;
  const Truth status = [&] {
    if (const auto function = state.functions.find(words[0].text); function != state.functions.end()) {
      // The function may define itself anew while it runs.
      return call_function(*std::shared_ptr(function->second), std::move(words), use);
    }
    if (input_) spend(input_->text.size() / 64 + input_->pieces.size() / 4);
    const ShellCommand command{std::move(words), location_, input_, doubt_ == 0,
                               use == Use::alternative || use == Use::condition};
    if (const auto result = hooks_.command ? hooks_.command(*this, command) : std::nullopt)
      return finish(command, *result);
    if (const auto own = run_builtin(command.words)) return *own;
    if (const auto started = run_launcher(command, use)) return *started;
    if (const auto result = run_tool(command, *this)) return finish(command, *result);
    if (const auto script = find_script(command.words[0].text)) return run_script(script, command, false, use);
    return run_unknown(command);
  }();
  --depth_;
  return status;
}

Truth Shell::finish(const ShellCommand& command, const ShellResult& result) {
  if (output_ != nullptr)
    print(result.output.value_or(computed_at(unknown_value(command_text(command)) + "\n", command.location)));
  return result.status;
}

Truth Shell::run_unknown(const ShellCommand& command) {
  if (hooks_.unknown) hooks_.unknown(*this, command);
  const bool asked = command.may_fail || has(kProbes, base_name(command.words[0].text));
  return finish(command, {asked ? Truth::maybe : Truth::yes});
}

Truth Shell::call_function(const ShellNode& body, std::vector<PlacedText> words, Use use) {
  words[0] = state.arguments[0];
  std::swap(words, state.arguments);
  locals_.emplace_back();
  const bool outer = perhaps_left_;
  const Truth status = execute(body, use);
  perhaps_left_ = outer;
  restore(locals_.back());
  locals_.pop_back();
  std::swap(words, state.arguments);
  state.arguments_set = false;
  if (flow_ != Flow::exit) flow_ = Flow::next;
  return status;
}

std::optional<PlacedText> Shell::find_script(const std::string& name) const {
  const std::string search = contains(name, "/") ? "." : value("PATH").text + ":/usr/local/bin:/usr/bin";
  for (const auto folder : split(search, ':')) {
    auto text = disk_.read(absolute_path(absolute(folder), name));
    if (!text) continue;
    const auto first = std::string_view(text->text).substr(0, text->text.find('\n'));
    const auto is_shell = [](std::string_view word) { return has(kShells, base_name(word)); };
    return !first.starts_with("#!") || std::ranges::any_of(split_words(first), is_shell) ? text : std::nullopt;
  }
  return std::nullopt;
}

Truth Shell::run_script(const std::optional<PlacedText>& text, ShellCommand command, bool sourced, Use use) {
  if (!text || trim(text->text).starts_with(kUnknownMark)) {
    command.script = !sourced;
    if (text) command.words[0] = *text;
    if (sourced) command.words.insert(command.words.begin(), computed_at("source", command.location));
    return run_unknown(command);
  }
  sources_.push_back(command.words[0]);
  Truth status = Truth::yes;
  if (sourced) {
    const bool passes = command.words.size() > 1;
    command.words[0] = state.arguments[0];
    if (passes) std::swap(command.words, state.arguments);
    state.arguments_set = false;
    status = run_text(*text, use);
    if (passes && (!state.arguments_set || !locals_.empty())) std::swap(command.words, state.arguments);
    if (flow_ == Flow::leave_function) flow_ = Flow::next;
  } else {
    status = in_subshell([&] {
      std::erase_if(state.variables,
                    [](const auto& entry) { return !entry.second.exported && !entry.second.values.empty(); });
      state.functions.clear();
      state.arguments = command.words;
      return run_text(*text, use);
    });
  }
  sources_.pop_back();
  return status;
}

Truth Shell::run_shell(const ShellCommand& command, Use use) {
  const bool is_su = base_name(command.words[0].text) == "su";
  ToolArguments arguments(command.words, is_su ? "cs" : "oO", !is_su);
  ShellCommand script = command;
  script.words = arguments.operands;
  const bool inline_text = arguments.has('c') && !script.words.empty() && !is_su;
  if (!is_su && !inline_text && !arguments.has('s') && !script.words.empty() && script.words[0].text != "-") {
    return run_script(disk_.read(absolute(script.words[0].text)), script, false, use);
  }
  const auto text = is_su ? arguments.placed('c') : inline_text ? script.words[0] : input_;
  if (inline_text) script.words.erase(script.words.begin());
  if (!inline_text || script.words.empty()) script.words.insert(script.words.begin(), command.words[0]);
  if (!is_su && !inline_text) input_.reset();
  return text ? run_script(text, script, false, use) : Truth::yes;
}

std::optional<Truth> Shell::run_launcher(const ShellCommand& command, Use use) {
  const std::string_view name = base_name(command.words[0].text);
  ShellCommand rest = command;
  rest.words.erase(rest.words.begin());
  if (has(kShells, name) || name == "su") return run_shell(command, use);
  if ((command.words[0].text == "." || name == "source") && !rest.words.empty()) {
    return run_script(disk_.read(absolute(rest.words[0].text)), rest, true, use);
  }
  if (name == "eval") {
    const PlacedText text = joined_words(rest.words);
    return trim(text.text).starts_with(kUnknownMark) ? run_unknown(command) : run_text(text, use);
  }
  const auto* launcher = std::ranges::find(kLaunchers, name, &Launcher::name);
  if (launcher == kLaunchers.end()) return std::nullopt;
  const ToolArguments arguments(command.words, launcher->valued, true);
  if (name == "command" && (arguments.has('v') || arguments.has('V'))) return std::nullopt;
  Words words = Words(arguments.operands).subspan(std::min(launcher->operands, arguments.operands.size()));
  Hidden hidden;
  if (name == "env" && arguments.has('u')) {
    hide(hidden, arguments.value('u'));
    state.variables[arguments.value('u')] = {};
  }
  for (; !words.empty() && (words[0].text == "--" || words[0].text[shell_name_length(words[0].text)] == '=');
       words = words.subspan(1)) {
    const std::string variable = words[0].text.substr(0, shell_name_length(words[0].text));
    hide(hidden, variable);
    set(variable, words[0].substr(variable.size() + 1));
  }
  std::vector<std::vector<PlacedText>> commands = {{words.begin(), words.end()}};
  if (name == "xargs") {
    if (words.empty()) commands[0] = {computed_at("echo", location_)};
    commands = xargs_commands(arguments, commands[0], std::exchange(input_, std::nullopt).value_or(PlacedText()));
  }
  Truth status = Truth::yes;
  for (auto& started : commands)
    status = started.empty() ? status : std::min(status, dispatch(std::move(started), use));
  restore(hidden);
  return status;
}

}  // namespace abibot
