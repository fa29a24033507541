#include <algorithm>

#include "analyzers/base/text/text.hpp"
#include "bot/builds/scope/scope.hpp"
#include "bot/builds/stated/query.hpp"
#include "bot/builds/stated/readers.hpp"
#include "bot/recipe/shell/shell.hpp"

namespace abibot::stated {
namespace {

Invocation invocation_of(const Shell& shell, const ShellCommand& command) {
  Invocation call{shell.state.folder, Value::map(), command.location};
  for (const auto& [name, variable] : shell.state.variables) {
    if (!variable.exported || variable.values.empty()) continue;
    call.environment.items.emplace_back(Value::of(variable.values.front())).key = name;
  }
  return call;
}

std::optional<ShellResult> run_build_tool(Machine& machine, Shell& shell, const ShellCommand& command) {
  const std::string_view tool = base_name(command.words[0].text);
  if (tool == "jq" || tool == "yq") return run_query(shell.disk(), shell.state.folder, command);
  if (tool == "git" && command.words.size() > 2 && command.words[2].text == "--show-toplevel") {
    return ShellResult{.output = unplaced(std::string(kWorkspace) + "\n")};
  }
  if (tool == "make" || tool == "gmake") {
    run_make(machine, invocation_of(shell, command), {command.words.begin() + 1, command.words.end()});
  } else if (is_container_command(command.words)) {
    run_container_tool(machine, invocation_of(shell, command), command.words);
  }
  // The shell goes on as with any program that it does not know.
  return std::nullopt;
}

void read_script(Reading& reading, const std::string& path) {
  if (!reading.file_may_build(path) || is_auxiliary(path) || is_template(path)) return;
  // Nothing says where a person starts it: at the root, or else in its own folder.
  for (const std::string& folder : {std::string(kWorkspace), folder_on_machine(path)}) {
    Machine machine(reading, {});
    reading.attempt({path}, [&] {
      machine.run(computed_at("bash " + shell_quote(std::string(kWorkspace) + "/" + path), {path}), {}, folder);
    });
    if (machine.finish(path) || folder_of(path).empty()) return;
  }
}

}  // namespace

PlacedText Machine::run(const PlacedText& script, const Value& variables, const std::string& folder) {
  reading_.count_run();
  Shell shell(disk_, {.command = [this](Shell& own, const ShellCommand& command) {
                return run_build_tool(*this, own, command);
              }});
  shell.platform = platform_;
  shell.state.folder = folder;
  for (const Value& variable : variables.items) {
    const bool inherited = variable.optional && variable.has_unknown();
    if (!inherited) shell.set(variable.key, variable.text);
  }
  PlacedText output;
  try {
    shell.run(script, &output);
  } catch (const Error&) {
    // A script that only computes values leaves them unknown, and that shows wherever they matter.
    if (reading_.may_build(script.text)) throw;
  }
  return output;
}

PlacedText Machine::written(const std::string& absolute) const {
  return disk_.read(absolute).value_or(PlacedText());
}

bool is_script(std::string_view path) {
  return path.ends_with(".sh") || path.ends_with(".bash");
}

void read_calling_script(Reading& reading, const std::string& path) {
  if (reading.only_delegates(path)) read_script(reading, path);
}

void read_building_script(Reading& reading, const std::string& path) {
  if (!reading.only_delegates(path)) read_script(reading, path);
}

}  // namespace abibot::stated
