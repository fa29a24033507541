#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace abibot {

/// A line of a comment that starts with `/abibot`.
struct SlashCommand {
  /// The next word, in lower case; `help` if there is none.
  std::string name;
  /// The rest of the line. For `explain` it is the rest of the comment, without code fences and quote marks.
  std::string arguments;

  bool operator==(const SlashCommand&) const = default;
};

/// The commands in a comment's Markdown. Code, quotes and HTML comments hold none.
std::vector<SlashCommand> read_slash_commands(std::string_view comment);

}  // namespace abibot
