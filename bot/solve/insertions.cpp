#include "bot/solve/insertions.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/verify/shell.hpp"

namespace abibot {
namespace {

struct FileLines {
  FileLines(const Checkout& project, const std::string& path)
      : text(project.repository.read(project.commit, path).value_or("")), lines(split_lines(without_bom(text))) {}
  FileLines(const FileLines&) = delete;
  FileLines& operator=(const FileLines&) = delete;

  std::string line_end() const { return contains(text, "\r\n") ? "\r\n" : "\n"; }
  /// Empty past the end.
  std::string_view line(int number) const {
    return number > 0 && static_cast<std::size_t>(number) <= lines.size() ? lines[number - 1] : std::string_view();
  }

  std::string text;
  std::vector<std::string_view> lines;
};

std::optional<Suggestion> add_to_command(const Checkout& project, const Location& command,
                                         const std::string& requirement) {
  const FileLines file(project, command.file);
  for (int number = command.line; !file.line(number).empty(); ++number) {
    const auto line = file.line(number);
    constexpr std::string_view kVerb = " install";
    if (const auto at = line.find(kVerb, line.find("pip")); at != std::string_view::npos) {
      return Suggestion{
          {command.file, number, static_cast<int>(at + kVerb.size()) + 1}, "", " " + shell_quote(requirement)};
    }
    if (!line.ends_with('\\')) break;
  }
  return std::nullopt;
}

std::optional<Suggestion> add_to_list(const Checkout& project, const Location& anchor, const std::string& requirement) {
  const FileLines file(project, anchor.file);
  const auto line = file.line(anchor.line);
  if (anchor.file.ends_with(".txt") || anchor.file.ends_with(".in")) {
    return Suggestion{{anchor.file, anchor.line, 1}, "", requirement + file.line_end()};
  }
  const auto quote = anchor.column > 1 ? line.find_last_of("\"'", anchor.column - 2) : std::string_view::npos;
  if (base_name(anchor.file) != "pyproject.toml" || quote == std::string_view::npos) return std::nullopt;
  const auto indent = line.substr(0, quote);
  const auto gap = trim(indent).empty() ? file.line_end() + std::string(indent) : " ";
  return Suggestion{{anchor.file, anchor.line, static_cast<int>(quote) + 1},
                    "",
                    fmt::format("{0}{1}{0},{2}", line[quote], requirement, gap)};
}

}  // namespace

std::optional<Suggestion> new_requirement(const Checkout& project, const Target& target, const Location& anchor,
                                          const std::string& requirement) {
  if (auto edit = anchor.file.empty() ? std::nullopt : add_to_list(project, anchor, requirement)) return edit;
  for (const Step& step : std::views::reverse(target.recipe.steps)) {
    const auto* install = std::get_if<Install>(&step.action);
    if (install == nullptr || install->stands_in) continue;
    const bool chosen = anchor.file.empty() ? install->prefix == target.recipe.prefix
                                            : std::ranges::count(install->pins, anchor, &Pin::location) > 0;
    if (chosen) return add_to_command(project, step.location, requirement);
  }
  return std::nullopt;
}

std::optional<Suggestion> library_path_line(const Checkout& project, const Target& target, const std::string& folder) {
  const bool plain = shell_quote(folder) == folder && !contains(folder, ":");
  if (!has_dockerfile(target) || !plain) return std::nullopt;
  const FileLines file(project, target.build.file);
  int last = 0;
  bool inside = false;
  for (int number = 1; static_cast<std::size_t>(number) <= file.lines.size(); ++number) {
    const std::string line = lower(file.line(number));
    const auto words = split_words(line);
    const bool opens_stage = words.size() > 1 && words[0] == "from" && !has(words, "import");
    if (opens_stage) inside = target.build.stage.empty() || words.back() == lower(target.build.stage);
    if (inside && !words.empty() && !words[0].starts_with('#')) last = number;
  }
  if (last == 0) return std::nullopt;
  return Suggestion{{target.build.file, last, static_cast<int>(file.line(last).size()) + 1},
                    "",
                    fmt::format("{}ENV LD_LIBRARY_PATH={}:$LD_LIBRARY_PATH", file.line_end(), folder)};
}

}  // namespace abibot
