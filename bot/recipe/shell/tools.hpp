#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bot/recipe/shell/command.hpp"

// The programs whose effect on known text and files is worked out. Each gives nothing for a use that it does not know.

namespace abibot {

class Shell;

/// A command's words after the first, as getopt parts them.
class ToolArguments {
 public:
  /// `valued` has the letters that take a value. With `in_order`, the first operand ends the options.
  ToolArguments(std::span<const PlacedText> words, std::string_view valued, bool in_order = false);

  std::vector<PlacedText> operands;
  /// Those that start with `--`, as they are written.
  std::vector<PlacedText> long_options;

  bool has(char letter) const { return letters_.contains(letter); }
  /// Whether it has no long option, and no letter but these.
  bool only(std::string_view letters) const;
  std::optional<PlacedText> placed(char letter) const;
  std::string value(char letter) const { return placed(letter).value_or(PlacedText()).text; }
  std::vector<PlacedText> values(char letter) const;

 private:
  std::multimap<char, PlacedText> letters_;
};

/// With a space between them.
PlacedText joined_words(std::span<const PlacedText> words);
/// Without their line breaks.
std::vector<PlacedText> lines_of(const PlacedText& text);
void add_line(PlacedText& text, const PlacedText& line);
/// What a filter reads: its files, else its input. Nothing if some of that is unknown.
std::optional<PlacedText> filter_input(std::span<const PlacedText> files, const ShellCommand& command,
                                       const Shell& shell);

std::optional<ShellResult> run_tool(const ShellCommand& command, Shell& shell);
std::optional<ShellResult> run_filter(const ShellCommand& command, Shell& shell);
std::optional<ShellResult> run_sed(const ShellCommand& command, Shell& shell);
std::optional<ShellResult> run_file_tool(const ShellCommand& command, Shell& shell);

}  // namespace abibot
