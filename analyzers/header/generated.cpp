#include "analyzers/header/generated.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// The length of the `@NAME@` or `${NAME}` that the text starts with; 0 if it starts with neither.
std::size_t placeholder_length(std::string_view text) {
  const bool braced = text.starts_with("${");
  if (!braced && !text.starts_with('@')) return 0;
  const std::size_t start = braced ? 2 : 1;
  std::size_t end = start;
  while (end < text.size() &&
         (std::isalnum(static_cast<unsigned char>(text[end])) != 0 || text[end] == '_' || text[end] == ':')) {
    ++end;
  }
  return end > start && end < text.size() && text[end] == (braced ? '}' : '@') ? end + 1 : 0;
}

std::string_view made_up_value(std::string_view placeholder, bool in_condition) {
  const std::string name = lower(placeholder);
  const auto names = [&](std::string_view words) {
    return std::ranges::any_of(split_words(words), [&](std::string_view word) { return contains(name, word); });
  };
  if (names("version major minor patch")) return "1";
  if (in_condition || names("have has_ enable disable use_ with_")) return "0";
  return names("export _api attr visib declspec") ? "" : "1";
}

std::vector<std::string_view> directive_words(std::string_view line) {
  line = trim(line);
  return line.starts_with('#') ? split_words(line.substr(1)) : std::vector<std::string_view>();
}

std::string generate_line(std::string_view line) {
  const std::string_view text = trim(line);
  if (placeholder_length(text) == text.size()) return {};
  const auto words = directive_words(text);
  const std::string_view directive = words.empty() ? "" : words[0];
  if (directive == "cmakedefine01" && words.size() > 1) return fmt::format("#define {} 0", words[1]);
  if (directive == "cmakedefine" || directive == "mesondefine") return {};

  std::string generated;
  while (!line.empty()) {
    const std::size_t length = placeholder_length(line);
    generated += length == 0 ? line.substr(0, 1)
                             : made_up_value(line.substr(0, length), directive == "if" || directive == "elif");
    line.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return generated;
}

}  // namespace

std::string_view generated_path(std::string_view path) {
  for (const auto suffix : kTemplateSuffixes) {
    if (path.ends_with(suffix)) return path.substr(0, path.size() - suffix.size());
  }
  return path;
}

std::string generate_header(std::string_view text) {
  std::string header;
  std::set<std::string_view> defined;
  for (const auto line : split_lines(without_bom(text))) {
    const auto words = directive_words(line);
    if (words.size() > 1 && words[0] == "define") defined.insert(words[1].substr(0, words[1].find('(')));
    // Autoconf marks a setting with `#undef`, which must not undo a `-D`.
    const bool setting = words.size() == 2 && words[0] == "undef" && !defined.contains(words[1]);
    header += setting ? "\n" : generate_line(line) + "\n";
  }
  return header;
}

}  // namespace abibot
