#include "analyzers/symbol/paste_repair.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "analyzers/base/text/text.hpp"
#include "analyzers/symbol/signature.hpp"

namespace abibot {
namespace {

/// Drops terminal escapes, the zero bytes of UTF-16 and the address of each Markdown link.
std::string without_controls(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto rest = text.substr(at, 512);
    if (rest.starts_with("\x1b[")) {
      at += std::min(rest.find_first_not_of("0123456789;?", 2), rest.size());
    } else if (rest.starts_with("](http") && contains(rest, ")")) {
      const auto tail = std::string_view(result).substr(result.size() - std::min<std::size_t>(result.size(), 512));
      if (const auto open = tail.rfind('['); open != std::string_view::npos)
        result.erase(result.size() - tail.size() + open, 1);
      at += rest.find(')');
    } else if (text[at] != '\0') {
      result += text[at];
    }
  }
  return result;
}

/// Whether the text after a complete name is a word of another message, as against the start of a lost parameter.
bool like_glued_text(std::string_view rest) {
  const auto small = [&](std::size_t at) {
    return at < rest.size() && std::islower(static_cast<unsigned char>(rest[at])) != 0;
  };
  return contains(rest, "Error") || contains(rest, "Warning") || (small(1) && small(2)) || rest.starts_with("ERROR") ||
         rest.starts_with("INFO") || rest.starts_with("WARN");
}

}  // namespace

std::string clean_paste(std::string_view pasted) {
  constexpr std::array<std::array<std::string_view, 2>, 22> kReplaced = {{
      {"\r\n", "\n"},   {"\r", "\n"},    {"\\n", "\n"},    {"\\t", "\t"},    {"\\_", "_"},    {"\\'", "'"},
      {"\\\"", "\""},   {"\\`", "`"},    {"\\*", "*"},     {"%20", " "},     {"&lt;", "<"},   {"&gt;", ">"},
      {"&quot;", "\""}, {"&#39;", "'"},  {"&amp;", "&"},   {"\u2018", "`"},  {"\u2019", "'"}, {"\u00a0", " "},
      {"\u2502", " "},  {"\u2503", " "}, {"\u201c", "\""}, {"\u201d", "\""},
  }};
  std::string text = without_controls(without_bom(pasted));
  for (const auto& [from, to] : kReplaced) {
    if (contains(text, from)) text = replace_all(text, from, to);
  }
  return text;
}

bool looks_mangled(std::string_view word) {
  if (word.starts_with("_Z") || word.starts_with("__Z")) return true;
  // Without its underscore it has to be told from a C name such as ZSTD_compress.
  return word.starts_with('Z') && word.substr(0, 12).find_first_of("123456789") != std::string_view::npos &&
         (word.starts_with("ZN") || demangle("_" + std::string(word)) || demangle("_" + std::string(word) + "_"));
}

void mend_mangled_name(std::string_view word, const std::vector<std::string_view>& next_lines, PastedError& error) {
  const std::string name = "_" + std::string(word.substr(word.find('Z')));
  const auto accept = [&](const std::string& candidate) {
    if (!demangle(candidate)) return false;
    error.symbol = candidate;
    return true;
  };
  // The longest join first: the start of a wrapped name can be a name by itself.
  std::vector<std::string> joins = {name};
  for (const auto piece : next_lines) joins.push_back(joins.back() + std::string(piece));
  for (std::size_t count = next_lines.size(); count > 0; --count) {
    const auto piece = next_lines[count - 1];
    const bool prose = piece.find_first_of("0123456789_") == std::string_view::npos && demangle(joins[count - 1]);
    if (!prose && accept(joins[count])) return;
  }
  if (accept(name) || accept(name + "_")) return;
  constexpr std::size_t kLongestGlued = 80;
  for (std::size_t dropped = 1; dropped < std::min(name.size() - 2, kLongestGlued); ++dropped) {
    const auto start = name.substr(0, name.size() - dropped);
    const auto rest = std::string_view(name).substr(start.size());
    const bool new_word = std::isupper(static_cast<unsigned char>(rest[0])) != 0 || start.ends_with('_');
    if (new_word && like_glued_text(rest) && (accept(start) || accept(start + "_"))) return;
  }
  error.symbol = name;
  error.cut = true;
}

}  // namespace abibot
