#include "bot/jobs/slash_command.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <span>

#include <cmark-gfm.h>
#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/forge/values.hpp"

namespace abibot {
namespace {

/// Characters for private use, which go around the number of a line that looks like a command.
constexpr std::string_view kTagStart = "\uE000";
constexpr std::string_view kTagEnd = "\uE001";
constexpr std::size_t kLongestTag = 16;
/// GitHub takes no longer comment. Gitea takes any, and some Markdown costs more than linear time.
constexpr std::size_t kSearchedBytes = 4 * 65536;

void add_tagged_lines(std::string_view text, std::set<std::size_t>& lines) {
  for (std::size_t at = text.find(kTagStart); at != std::string::npos; at = text.find(kTagStart)) {
    text.remove_prefix(at + kTagStart.size());
    if (const auto line = parse_unsigned(text.substr(0, text.substr(0, kLongestTag).find(kTagEnd))))
      lines.insert(*line);
  }
}

/// The tagged lines that Markdown shows as ordinary text.
std::set<std::size_t> lines_in_prose(const std::string& markdown) {
  const std::unique_ptr<cmark_node, decltype(&cmark_node_free)> document(
      cmark_parse_document(markdown.data(), markdown.size(), CMARK_OPT_DEFAULT), cmark_node_free);
  const std::unique_ptr<cmark_iter, decltype(&cmark_iter_free)> walk(cmark_iter_new(document.get()), cmark_iter_free);
  std::set<std::size_t> lines;
  // To Markdown, what lies between two pieces of HTML is not inside them.
  std::string end_tag;
  while (cmark_iter_next(walk.get()) != CMARK_EVENT_DONE) {
    cmark_node* node = cmark_iter_get_node(walk.get());
    const cmark_node_type type = cmark_node_get_type(node);
    if (type != CMARK_NODE_TEXT && type != CMARK_NODE_HTML_BLOCK && type != CMARK_NODE_HTML_INLINE) continue;
    const std::string text = lower(cmark_node_get_literal(node));
    for (const std::string tag : {"pre", "code", "blockquote"}) {
      const bool opens = contains(text, "<" + tag + ">") || contains(text, "<" + tag + " ");
      if (type != CMARK_NODE_TEXT && end_tag.empty() && opens) end_tag = "</" + tag + ">";
    }
    if (end_tag.empty() && (type == CMARK_NODE_TEXT || !contains(text, "<!--"))) add_tagged_lines(text, lines);
    if (type != CMARK_NODE_TEXT && contains(text, end_tag)) end_tag.clear();
  }
  return lines;
}

std::optional<SlashCommand> command_in(std::string_view line) {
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
    const bool is_fence =
        line.starts_with("~~~") ||
        (line.starts_with("```") && !contains(line.substr(std::min(line.find_first_not_of('`'), line.size())), "`"));
    if (!line.empty() && !is_fence) text += replace_all(line, "```", "") + "\n";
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
  // cmark-gfm does not keep the lines of inline text, so those that matter carry their number through it.
  std::string tagged;
  for (std::size_t index = 0; index < lines.size() && tagged.size() < kSearchedBytes; ++index) {
    std::string line(lines[index]);
    if (command_in(line)) line.insert(line.find('/'), fmt::format("{}{}{}", kTagStart, index, kTagEnd));
    tagged += line.substr(0, kSearchedBytes) + "\n";
  }
  std::vector<SlashCommand> commands;
  for (const std::size_t index : lines_in_prose(tagged)) {
    const auto command = index < lines.size() ? command_in(lines[index]) : std::nullopt;
    if (!command) continue;
    commands.push_back(*command);
    if (command->name != "explain") continue;
    commands.back().arguments = pasted_text(command->arguments, std::span(lines).subspan(index + 1));
    break;
  }
  return commands;
}

}  // namespace abibot
