// cp, mv, rm and their relatives.

#include <algorithm>

#include "analyzers/base/text/text.hpp"
#include "bot/recipe/shell/shell.hpp"
#include "bot/recipe/shell/tools.hpp"

namespace abibot {
namespace {

/// A link counts as a copy: builds seldom change a file after they have linked to it.
void copy_files(std::string_view name, const ToolArguments& arguments, Shell& shell) {
  std::vector<PlacedText> sources = arguments.operands;
  if (sources.size() < (arguments.has('t') ? 1 : 2)) return;
  const std::string written = arguments.has('t') ? arguments.value('t') + "/" : sources.back().text;
  if (!arguments.has('t')) sources.pop_back();
  Disk& disk = shell.disk();
  const std::string target = shell.absolute(written);
  const bool into = !arguments.has('T') && (sources.size() > 1 || written.ends_with('/') || disk.is_folder(target));
  for (const PlacedText& source : sources) {
    const std::string from =
        name == "ln" ? absolute_path(into ? target : folder_of(target), source.text) : shell.absolute(source.text);
    const std::string to = into && base_name(source.text) != "." ? absolute_path(target, base_name(from)) : target;
    if (from == to) continue;
    disk.copy(disk, from, to);
    if (name == "mv") disk.remove(from);
  }
}

std::optional<ShellResult> list_files(const ToolArguments& arguments, const Shell& shell) {
  ShellResult result{.output = PlacedText()};
  for (const PlacedText& operand : arguments.operands) {
    const std::string path = shell.absolute(operand.text);
    if (!shell.disk().exists(path)) return std::nullopt;
    if (shell.disk().is_folder(path) && !arguments.has('d')) return ShellResult();
    add_line(*result.output, operand);
  }
  return arguments.operands.empty() || !arguments.only("1dt") ? ShellResult() : result;
}

}  // namespace

std::optional<ShellResult> run_file_tool(const ShellCommand& command, Shell& shell) {
  const std::string_view name = base_name(command.words[0].text);
  const ToolArguments arguments(command.words, name == "ls" ? "" : name == "install" ? "mogt" : "mt");
  Disk& disk = shell.disk();
  if (name == "ls") return list_files(arguments, shell);
  if (name == "cp" || name == "mv" || name == "ln" || (name == "install" && !arguments.has('d'))) {
    copy_files(name, arguments, shell);
  } else if (name == "rm" || name == "mkdir" || name == "touch" || name == "tee") {
    for (const PlacedText& operand : arguments.operands) {
      const std::string path = shell.absolute(operand.text);
      if (name == "rm" && !without_inherited(operand.text).empty()) disk.remove(path);
      if (name == "mkdir") disk.make_folder(path);
      if (name == "touch" && !disk.exists(path)) disk.write(path, {});
      if (name != "tee") continue;
      PlacedText text = arguments.has('a') ? disk.read(path).value_or(PlacedText()) : PlacedText();
      text.append(command.input.value_or(PlacedText()));
      disk.write(path,
                 text.text.size() > kLongestExpansion ? computed_at(unknown_value(path), command.location) : text);
    }
  } else if (name != "chmod" && name != "chown") {
    return std::nullopt;
  }
  return ShellResult{.output = name == "tee" ? command.input : PlacedText()};
}

}  // namespace abibot
