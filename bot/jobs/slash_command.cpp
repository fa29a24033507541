#include "bot/jobs/slash_command.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "analyzers/base/text/text.hpp"
#include "bot/forge/values.hpp"

namespace abibot {
namespace {

/// More spaces than this make a line code.
constexpr std::size_t kMostIndent = 3;

/// The run of three or more backticks or tildes that the text starts with; empty if there is none.
std::string_view leading_fence(std::string_view text) {
  if (!text.starts_with("```") && !text.starts_with("~~~")) return {};
  return text.substr(0, text.find_first_not_of(text.front()));
}

std::string_view opening_fence(std::string_view line) {
  // A block can open behind a list's marker.
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t-*+.)0123456789")));
  const std::string_view fence = leading_fence(line);
  const bool inline_code = fence.starts_with('`') && contains(line.substr(fence.size()), "`");
  return inline_code ? std::string_view() : fence;
}

/// What ends the HTML comment, code or quote that the line leaves open; empty if it leaves none open.
std::string_view pending_end_tag(std::string_view line) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kTags = {
      {{"<!--", "-->"}, {"<pre", "</pre>"}, {"<code", "</code>"}, {"<blockquote", "</blockquote>"}}};
  const std::string text = lower(line);
  for (const auto& [start, end] : kTags) {
    const std::size_t at = text.rfind(start);
    if (at == std::string::npos || contains(text.substr(at), end)) continue;
    const std::string after = text.substr(at + start.size(), 1);
    const bool whole_name = start == "<!--" || after.empty() || after == ">" || after == " ";
    const bool in_code = std::count(text.begin(), text.begin() + static_cast<std::ptrdiff_t>(at), '`') % 2 == 1;
    if (whole_name && !in_code) return end;
  }
  return {};
}

std::optional<SlashCommand> command_in(std::string_view line) {
  const std::string_view indent = line.substr(0, line.find_first_not_of(" \t"));
  if (indent.size() > kMostIndent || contains(indent, "\t")) return std::nullopt;
  const std::vector<std::string_view> words = split_words(line);
  if (words.empty() || lower(words[0]) != kCommandWord) return std::nullopt;
  if (words.size() == 1) return SlashCommand{.name = "help"};
  const auto name_end = static_cast<std::size_t>(words[1].data() - line.data()) + words[1].size();
  SlashCommand command{lower(words[1]), std::string(trim(line.substr(name_end)))};
  if (command.name.size() > 1 && (command.name.ends_with(':') || command.name.ends_with('.'))) command.name.pop_back();
  return command;
}

std::string pasted_text(std::string_view first, std::span<const std::string_view> rest) {
  std::string text;
  const auto add = [&](std::string_view line) {
    line = trim(line);
    while (line.starts_with('>')) line = trim(line.substr(1));
    if (!line.empty() && opening_fence(line).empty()) text += replace_all(line, "```", "") + "\n";
  };
  add(first);
  std::for_each(rest.begin(), rest.end(), add);
  return text;
}

}  // namespace

std::vector<SlashCommand> read_slash_commands(std::string_view comment) {
  // Text that is copied from a web page can have no-break spaces.
  const std::string text = replace_all(without_bom(comment), "\u00a0", " ");
  const std::vector<std::string_view> lines = split_lines(text);
  std::vector<SlashCommand> commands;
  std::string_view fence;
  std::size_t fence_column = 0;
  std::string_view end_tag;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string_view line = lines[index];
    if (!fence.empty()) {
      const bool bare_fence = trim(line).starts_with(fence) && leading_fence(trim(line)) == trim(line);
      if (bare_fence && line.find(fence) <= fence_column + kMostIndent) fence = {};
    } else if (!end_tag.empty()) {
      if (contains(lower(line), end_tag)) end_tag = pending_end_tag(line);
    } else if (auto command = command_in(line)) {
      commands.push_back(*command);
      if (command->name != "explain") continue;
      commands.back().arguments = pasted_text(command->arguments, std::span(lines).subspan(index + 1));
      break;
    } else {
      fence = opening_fence(line);
      fence_column = line.find(fence);
      if (fence.empty()) end_tag = pending_end_tag(line);
    }
  }
  return commands;
}

}  // namespace abibot
