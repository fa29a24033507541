// The commands that change the shell's own state.

#include <algorithm>
#include <array>
#include <utility>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/shell/conditions.hpp"
#include "bot/recipe/shell/shell.hpp"
#include "bot/recipe/shell/tools.hpp"

namespace abibot {
namespace {

/// At most `most` fields of a line, of which the last has all that is left.
std::vector<PlacedText> fields_of_line(const PlacedText& line, const std::string& separators, std::size_t most) {
  std::string blanks = separators;
  std::erase_if(blanks, [](char c) { return c != ' ' && c != '\t' && c != '\n'; });
  const std::string text = line.text.substr(0, line.text.find_last_not_of(blanks) + 1);
  std::vector<PlacedText> found;
  for (auto at = text.find_first_not_of(blanks); at < text.size();) {
    const auto end = found.size() + 1 == most ? text.size() : std::min(text.find_first_of(separators, at), text.size());
    found.push_back(line.substr(at, end - at));
    at = text.find_first_not_of(blanks, end);
    if (at < text.size() && separators.find(text[at]) != std::string::npos) at = text.find_first_not_of(blanks, at + 1);
  }
  return found;
}

}  // namespace

Truth Shell::declare(const ShellNode& node, Words words) {
  const ToolArguments arguments(words, "");
  const std::string& command = words[0].text;
  const bool local = !locals_.empty() && command != "export" && command != "readonly" && !arguments.has('g');
  const auto prepare = [&](const std::string& name) {
    if (local) hide(locals_.back(), name);
    if (arguments.has('A')) state.variables[name] = {.keys = std::vector<std::string>()};
  };
  const auto mark = [&](const std::string& name) {
    const auto found = state.variables.find(name);
    if (found != state.variables.end() && (command == "export" || arguments.has('x'))) found->second.exported = true;
  };
  for (const ShellAssignment& assignment : node.assignments) {
    prepare(assignment.name);
    assign(assignment);
    mark(assignment.name);
  }
  // What is left are bare names, and assignments that were quoted or came out of an expansion.
  for (const PlacedText& operand : arguments.operands) {
    const std::string name = operand.text.substr(0, shell_name_length(operand.text));
    prepare(name);
    if (name.size() < operand.text.size()) {
      assign(name, operand.substr(name.size() + 1));
    } else if (local && !arguments.has('A')) {
      state.variables[name] = {};
    }
    mark(name);
  }
  return Truth::yes;
}

Truth Shell::read_line(Words words) {
  const bool all_lines = words[0].text != "read";
  const ToolArguments arguments(words, all_lines ? "" : "adptn");
  const PlacedText input = std::exchange(input_, PlacedText()).value_or(computed_at(unknown_value("input"), location_));
  const auto end = all_lines ? std::string::npos : input.text.find('\n');
  if (end != std::string::npos) input_ = input.substr(end + 1);
  const PlacedText line = input.substr(0, end);
  const std::string separators = all_lines ? "\n" : state.variables.contains("IFS") ? value("IFS").text : " \t\n";
  const auto& names = arguments.operands;
  if (all_lines || arguments.has('a')) {
    state.variables[all_lines && !names.empty() ? names[0].text : arguments.value('a')] = {
        fields_of_line(line, separators, 0)};
  } else {
    auto values = fields_of_line(line, separators, names.size());
    values.resize(names.size(), is_unknown(line.text) ? line : PlacedText());
    for (std::size_t i = 0; i < names.size(); ++i) assign(names[i].text, values[i]);
  }
  return end != std::string::npos || all_lines ? Truth::yes : is_unknown(line.text) ? Truth::maybe : Truth::no;
}

/// `getopts`, for options that are each a word of their own.
Truth Shell::next_option(Words words) {
  std::size_t index = parse_unsigned(value("OPTIND").text).value_or(1);
  const std::vector<PlacedText>& given = state.arguments;
  const bool found = words.size() > 2 && index < given.size() && given[index].text.size() > 1 &&
                     given[index].text[0] == '-' && given[index].text[1] != '-';
  if (found) {
    const PlacedText option = given[index++];
    const std::string letter = option.text.substr(1, 1);
    assign(words[2].text, computed_at(contains(words[1].text, letter) ? letter : "?", location_));
    if (contains(words[1].text, letter + ":"))
      assign("OPTARG", option.text.size() > 2 || index == given.size() ? option.substr(2) : given[index++]);
  }
  assign("OPTIND", computed_at(std::to_string(index), location_));
  return truth_of(found);
}

std::optional<Truth> Shell::run_builtin(Words words) {
  const std::string& name = words[0].text;
  const Words operands = words.subspan(1);
  const std::string last = operands.empty() ? "" : operands.back().text;
  if (name == "[" || name == "test")
    return outcome_of_test(operands.first(operands.size() - (name == "[" && last == "]" ? 1 : 0)), false, *this);
  if (name == "false") return Truth::no;
  if (name == "read" || name == "mapfile" || name == "readarray") return read_line(words);
  if (name == "getopts") return next_option(words);
  if (name == "exit" || name == "return") {
    flow_ = name == "exit" ? Flow::exit : Flow::leave_function;
    return operands.empty() ? status_ : is_unknown(last) ? Truth::maybe : truth_of(last == "0");
  }
  if (name == "break" || name == "continue") {
    flow_ = name == "break" ? Flow::break_loop : Flow::continue_loop;
  } else if (name == "cd" || name == "pushd" || name == "popd") {
    // The folders that `pushd` has left are a variable, so that a subshell has its own.
    auto& stack = state.variables["DIRSTACK"].values;
    std::string folder = operands.empty() ? value("HOME").text : last == "-" ? value("OLDPWD").text : last;
    if (name == "pushd") stack.push_back(value("PWD"));
    if (name == "popd") folder = stack.empty() ? "." : stack.back().text;
    if (name == "popd" && !stack.empty()) stack.pop_back();
    state.variables["OLDPWD"] = {{value("PWD")}};
    state.folder = absolute(folder);
  } else if (name == "shift") {
    const auto count = parse_unsigned(last).value_or(1);
    if (count >= state.arguments.size()) return Truth::no;
    state.arguments.erase(state.arguments.begin() + 1,
                          state.arguments.begin() + 1 + static_cast<std::ptrdiff_t>(count));
  } else if (name == "unset") {
    const ToolArguments arguments(words, "");
    for (const PlacedText& operand : arguments.operands) {
      if (arguments.has('f')) state.functions.erase(operand.text);
      if (!arguments.has('f')) state.variables[operand.text] = {};
    }
  } else if (name == "set") {
    const auto dashes = std::ranges::find(operands, "--", &PlacedText::text);
    if (dashes != operands.end()) {
      state.arguments.resize(1);
      extend(state.arguments, Words(dashes + 1, operands.end()));
      state.arguments_set = true;
    } else if (!operands.empty() &&
               (last == "allexport" || (operands[0].text.size() < 6 && contains(operands[0].text, "a")))) {
      exports_all_ = operands[0].text.starts_with('-');
    }
  } else if (name == "let") {
    for (const PlacedText& operand : operands) calculate({{.text = operand}});
  } else if (!has(std::array{":", "true", "trap", "shopt", "ulimit", "umask", "wait", "alias", "sleep"}, name)) {
    return std::nullopt;
  }
  return Truth::yes;
}

}  // namespace abibot
