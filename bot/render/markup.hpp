#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "abibot/location.hpp"

// Text from a pull request or a package stays text: each function takes any bytes, and gives valid UTF-8 that can add
// no markup, mention, link or terminal control of its own.

namespace abibot {

/// Report prose as one line of Markdown, fit for a paragraph or a list item.
std::string markdown(std::string_view prose);
/// A location as code of at most `size` bytes, which links to the file if there is a `files_url`.
std::string markdown_place(const Location& location, std::string_view files_url, std::size_t size);
/// A table of report prose, ending in a line break.
std::string markdown_table(const std::vector<std::string>& head, const std::vector<std::vector<std::string>>& rows);
/// The same for cells that are Markdown already.
std::string markdown_grid(const std::vector<std::string>& head, const std::vector<std::vector<std::string>>& rows);
/// Enough backticks that none in the text can end a block.
std::string markdown_fence(std::string_view text);

/// A fenced block, ending in a line break.
std::string markdown_block(std::string_view text, std::string_view language = {});
/// A folded section. `summary` is report prose and `body` is Markdown.
std::string markdown_fold(std::string_view summary, std::string_view body, bool open = false);

/// One line for a terminal or a log.
std::string plain(std::string_view text);
/// Aligned columns for a terminal, ending in a line break.
std::string plain_table(const std::vector<std::string>& head, const std::vector<std::vector<std::string>>& rows);

enum class Colour { bold, red, green, yellow, faint };
std::string paint(std::string_view text, Colour colour, bool enabled);

}  // namespace abibot
