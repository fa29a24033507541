#include "bot/render/markup.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// The length of the UTF-8 character at the front, or 0 if it is malformed or would reorder or control the display.
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  const std::size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  char32_t point = lead & (0x7fU >> length);
  for (const char c : text.substr(1, length - 1)) {
    if ((c & 0xc0) != 0x80) return 0;
    point = point << 6 | (c & 0x3f);
  }
  const auto within = [&](char32_t first, char32_t last) { return point >= first && point <= last; };
  const bool overlong = point < std::array<char32_t, 3>{0xa0, 0x800, 0x10000}.at(length - 2);
  const bool reorders = within(0x2028, 0x202e) || within(0x2066, 0x2069);
  return overlong || reorders || within(0xd800, 0xdfff) || point > 0x10ffff ? 0 : length;
}

struct Span {
  std::string text;
  bool code = false;
};

/// A forge turns these into a mention, a cross-reference or a link wherever they stand outside code.
bool is_live_word(std::string_view word) {
  const auto numbered = [&](std::string_view mark) {
    for (auto at = word.find(mark); at != std::string_view::npos; at = word.find(mark, at + 1)) {
      if (word.substr(at + mark.size()).find_first_of("0123456789") == 0) return true;
    }
    return false;
  };
  return contains(word, "@") || contains(word, "://") || contains(lower(word), "www.") || numbered("#") ||
         numbered("!") || numbered("GH-");
}

/// Splits prose at its backticks, and makes code of live words. No two neighbours are of one kind.
std::vector<Span> spans_of(std::string_view prose) {
  std::vector<Span> spans;
  const auto add = [&](std::string_view text, bool code) {
    if (text.empty()) return;
    if (spans.empty() || spans.back().code != code) spans.push_back({"", code});
    spans.back().text += text;
  };
  const auto line = plain(prose);
  const auto pieces = split(trim(line), '`');
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (i % 2 == 1) {
      add(pieces[i], true);
      continue;
    }
    const auto words = split(pieces[i], ' ');
    for (std::size_t n = 0; n < words.size(); ++n) {
      const auto end = words[n].find_last_not_of(".,:;)") + 1;
      const auto start = std::min(words[n].find_first_not_of('('), end);
      add(n > 0 ? " " : "", false);
      add(words[n].substr(0, start), false);
      add(words[n].substr(start, end - start), is_live_word(words[n]));
      add(words[n].substr(end), false);
    }
  }
  return spans;
}

std::string escape_markdown(std::string_view text) {
  const auto in_word = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool harmless = text[i] == '_' && in_word(i - 1) && in_word(i + 1);
    if (!harmless && contains("\\*_[]<>&~#$", text.substr(i, 1))) escaped += '\\';
    escaped += text[i];
  }
  return escaped;
}

std::string html_of(std::string_view prose) {
  std::string html;
  for (const auto& span : spans_of(prose)) {
    const auto text = replace_all(replace_all(replace_all(span.text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
    html += span.code ? "<code>" + text + "</code>" : text;
  }
  return html;
}

Rows map_cells(Rows rows, std::string (*convert)(std::string_view)) {
  for (auto& row : rows) {
    for (auto& cell : row) cell = convert(cell);
  }
  return rows;
}

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

std::string plain(std::string_view text) {
  std::string line;
  while (!text.empty()) {
    const auto length = printable_length(text);
    line += length > 0 ? text.substr(0, length) : contains("\t\n\r", text.substr(0, 1)) ? " " : "\uFFFD";
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return line;
}

std::string markdown(std::string_view prose) {
  std::string line;
  for (const auto& span : spans_of(prose)) line += span.code ? "`" + span.text + "`" : escape_markdown(span.text);
  // At the start of a line these would begin a list, a rule or a slash command.
  const auto digits = std::min(line.find_first_not_of("0123456789"), line.size());
  const auto rest = std::string_view(line).substr(digits);
  if (digits == 0 ? rest.find_first_of("-+=/") == 0 : rest.starts_with(". ") || rest.starts_with(") ")) {
    line.insert(digits, "\\");
  }
  return line;
}

std::string markdown_place(const Location& location, std::string_view files_url, std::size_t size) {
  std::string text = markdown(shorten(code(to_string(location)), size));
  if (files_url.empty()) return text;
  return fmt::format("[{}]({}{}{})", text, files_url, percent_encode(location.file, "/"),
                     location.line > 0 ? fmt::format("#L{}", location.line) : "");
}

std::string markdown_grid(const std::vector<std::string>& head, const Rows& rows) {
  const auto line = [](const std::vector<std::string>& cells) {
    std::string text = "|";
    for (const auto& cell : cells) text += " " + replace_all(cell, "|", "\\|") + " |";
    return text + "\n";
  };
  std::string table = line(head) + line(std::vector<std::string>(head.size(), "---"));
  for (const auto& row : rows) table += line(row);
  return table;
}

std::string markdown_table(const std::vector<std::string>& head, const Rows& rows) {
  return markdown_grid(map_cells({head}, markdown).front(), map_cells(rows, markdown));
}

std::string markdown_fence(std::string_view text) {
  std::string fence = "```";
  while (contains(text, fence)) fence += '`';
  return fence;
}

std::string markdown_block(std::string_view text, std::string_view language) {
  const std::string fence = markdown_fence(text);
  std::string block = fence + std::string(language) + "\n";
  for (const auto line : split_lines(text)) block += plain(line) + "\n";
  return block + fence + "\n";
}

std::string markdown_fold(std::string_view summary, std::string_view body, bool open) {
  return fmt::format("<details{}><summary>{}</summary>\n\n{}\n\n</details>\n", open ? " open" : "", html_of(summary),
                     trim(body));
}

std::string plain_table(const std::vector<std::string>& head, const Rows& rows) {
  Rows all = rows;
  if (!head.empty()) all.insert(all.begin(), head);
  all = map_cells(std::move(all), plain);
  std::vector<std::size_t> widths;
  for (const auto& row : all) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string table;
  for (const auto& row : all) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) line += row[i] + std::string(widths[i] - width_of(row[i]) + 2, ' ');
    table += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return table;
}

std::string paint(std::string_view text, Colour colour, bool enabled) {
  constexpr std::array kCodes = {"1", "1;31", "1;32", "1;33", "2"};
  return enabled ? fmt::format("\033[{}m{}\033[0m", kCodes.at(static_cast<std::size_t>(colour)), text)
                 : std::string(text);
}

}  // namespace abibot
