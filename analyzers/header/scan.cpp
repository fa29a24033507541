#include "analyzers/header/scan.hpp"

#include <algorithm>
#include <cctype>
#include <span>
#include <utility>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/platforms.hpp"

namespace abibot {
namespace {

using ScanLine = std::vector<std::string_view>;

bool is_word_byte(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

bool is_identifier(std::string_view token) {
  return !token.empty() && is_word_byte(token[0]) && std::isdigit(static_cast<unsigned char>(token[0])) == 0;
}

/// The length of the token, comment or line splice that the text starts with.
std::size_t piece_length(std::string_view text, bool names_header) {
  const auto through = [&](std::string_view end, std::size_t from) {
    const auto at = text.find(end, from);
    return at == std::string_view::npos ? text.size() : at + end.size();
  };
  if (text.starts_with("/*")) return through("*/", 2);
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("\\\n") || text.starts_with("\\\r\n")) return through("\n", 0);
  if (text.starts_with("::")) return 2;
  std::size_t end = 1;
  if (is_word_byte(text[0])) {
    while (end < text.size() && is_word_byte(text[end])) ++end;
  } else if (text[0] == '"' || text[0] == '\'' || (names_header && text[0] == '<')) {
    const char close = text[0] == '<' ? '>' : text[0];
    while (end < text.size() && text[end] != close && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
    if (end < text.size() && text[end] == close) ++end;
  }
  return std::min(end, text.size());
}

/// The tokens of each line that has any, roughly as a preprocessor would cut them.
std::vector<ScanLine> token_lines(std::string_view text) {
  std::vector<ScanLine> lines(1);
  for (text = without_bom(text); !text.empty();) {
    ScanLine& line = lines.back();
    const auto piece = text.substr(0, piece_length(text, line.size() == 2 && line[0] == "#" && line[1] == "include"));
    text.remove_prefix(piece.size());
    if (piece == "\n" && !line.empty()) {
      lines.emplace_back();
    } else if (std::isspace(static_cast<unsigned char>(piece[0])) == 0 && piece[0] != '\\' &&
               !piece.starts_with("/*") && !piece.starts_with("//")) {
      line.push_back(piece);
    }
  }
  if (lines.back().empty()) lines.pop_back();
  return lines;
}

bool looks_like_export_mark(std::string_view word) {
  return std::ranges::none_of(word, [](char c) { return c >= 'a' && c <= 'z'; }) &&
         (word.ends_with("_EXPORT") || word.ends_with("_API") || word.ends_with("_DEPRECATED"));
}

void scan_code(const ScanLine& line, bool conditional, HeaderScan& scan) {
  for (std::size_t i = 0; i < line.size(); ++i) {
    const std::string_view token = line[i];
    const std::string_view next = i + 1 < line.size() ? line[i + 1] : "";
    const bool introduces = is_identifier(next);
    scan.has_namespace = scan.has_namespace || token == "namespace";
    if ((introduces && (token == "class" || token == "namespace" || token == "virtual" || token == "using")) ||
        (token == "template" && next == "<") || (token == "std" && next == "::") ||
        (token == "public" && next == ":")) {
      scan.is_cxx = true;
    }
    if (!conditional && introduces && (token == "concept" || token == "consteval" || token == "constinit")) {
      scan.is_cxx20 = true;
    }
    if ((introduces || line.size() == 1) && looks_like_export_mark(token)) scan.export_marks.emplace(token);
  }
}

void scan_include(std::string_view token, bool conditional, bool nested, HeaderScan& scan) {
  if (token.size() < 3 || (token[0] != '<' && token[0] != '"')) return;
  const auto name = token.substr(1, token.size() - 2);
  scan.includes.emplace_back(name);
  if (nested && scan.has_namespace) scan.nested_includes.emplace_back(name);
  if (conditional) return;
  scan.certain_includes.emplace_back(name);
  if (token[0] == '<' && !contains(name, ".")) scan.is_cxx = true;
  if (has(split_words("span concepts ranges compare coroutine bit numbers source_location stop_token"), name)) {
    scan.is_cxx20 = true;
  }
}

bool is_directive(const ScanLine& line, std::string_view start) {
  return line.size() > 1 && line[0] == "#" && line[1].starts_with(start);
}

/// The one macro that a conditional tests, and whether it has to be undefined. Empty for any other line.
std::pair<std::string_view, bool> tested_macro(ScanLine line) {
  if (!is_directive(line, "if")) return {};
  const bool negated = line[1] == "ifndef" || has(line, "!");
  std::erase_if(line, [](auto token) { return token == "defined" || token == "(" || token == ")" || token == "!"; });
  return {line.size() == 3 ? line[2] : "", negated};
}

bool starts_with_guard(std::span<const ScanLine> lines) {
  if (lines.size() < 2 || !is_directive(lines[1], "define") || lines[1].size() < 3) return false;
  return tested_macro(lines[0]) == std::pair(lines[1][2], true);
}

bool is_for_other_system(std::span<const ScanLine> lines) {
  if (starts_with_guard(lines)) lines = lines.subspan(2);
  if (lines.size() < 2) return false;
  const auto [macro, negated] = tested_macro(lines[0]);
  if (!is_foreign_macro(macro)) return false;
  if (negated) return is_directive(lines[1], "error");
  int depth = 0;
  return std::ranges::all_of(lines, [&](const ScanLine& line) {
    if (is_directive(line, "endif")) return --depth, true;
    const bool inside = &line == lines.data() || depth > (is_directive(line, "el") ? 1 : 0);
    if (is_directive(line, "if")) ++depth;
    return inside;
  });
}

}  // namespace

HeaderScan scan_header(std::string_view text) {
  HeaderScan scan;
  auto lines = token_lines(text);
  std::erase_if(lines, [](const ScanLine& line) { return is_directive(line, "pragma"); });
  scan.is_foreign = is_for_other_system(lines);
  scan.is_withdrawn = lines.size() == 1 && is_directive(lines[0], "error");
  int depth = starts_with_guard(lines) ? -1 : 0;
  std::ptrdiff_t braces = 0;
  for (const ScanLine& line : lines) {
    if (line[0] != "#") braces += std::ranges::count(line, "{") - std::ranges::count(line, "}");
    if (line[0] != "#") scan_code(line, depth > 0, scan);
    if (line[0] != "#" || line.size() < 2) continue;
    if (line[1].starts_with("if")) ++depth;
    if (line[1] == "endif") --depth;
    if (line.size() < 3) continue;
    if (line[1] == "include") scan_include(line[2], depth > 0, braces > 0, scan);
    if (line[1] == "define") scan.macros.emplace(line[2]);
    if (line[1] == "define" && line.size() == 3) scan.empty_macros.emplace(line[2]);
    if (line[1].starts_with("if") || line[1] == "elif") {
      for (std::size_t i = 2; i < line.size(); ++i) scan.macros.emplace(line[i]);
    }
  }
  return scan;
}

std::set<std::string> identifiers_in(std::string_view text) {
  std::set<std::string> words;
  for (const ScanLine& line : token_lines(text)) {
    for (const auto token : line) {
      if (is_identifier(token)) words.emplace(token);
    }
  }
  return words;
}

}  // namespace abibot
