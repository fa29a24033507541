#include "bot/pins/shell_word.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// Matching a pattern at every length is quadratic, and no version is this long.
constexpr std::size_t kLongestEditedValue = 1024;

/// `${NAME#pattern}` and its three relatives.
PlacedText without_affix(const PlacedText& value, std::string_view operation, const std::string& pattern) {
  const std::string_view text = value.text;
  const bool prefix = operation.front() == '#';
  for (std::size_t tried = 0; tried <= text.size(); ++tried) {
    const std::size_t size = operation.size() == 2 ? text.size() - tried : tried;
    if (glob_match(pattern, prefix ? text.substr(0, size) : text.substr(text.size() - size))) {
      return prefix ? value.substr(size) : value.substr(0, text.size() - size);
    }
  }
  return value;
}

/// `${NAME/from/to}` and `${NAME//from/to}`, for a `from` without wildcards.
std::optional<PlacedText> with_replacement(PlacedText value, bool all, const PlacedText& operand) {
  const auto slash = std::min(operand.text.find('/'), operand.text.size());
  const std::string from = operand.text.substr(0, slash);
  if (from.empty() || from.find_first_of("*?[#%") != std::string::npos) return std::nullopt;
  PlacedText result;
  for (auto at = value.text.find(from); at != std::string::npos; at = all ? value.text.find(from) : std::string::npos) {
    result.append(value.substr(0, at));
    if (slash < operand.text.size()) result.append(operand.substr(slash + 1));
    value = value.substr(at + from.size());
  }
  result.append(value);
  return result;
}

/// `value` is null for a variable that the file does not set. Nothing if the result cannot be known.
std::optional<PlacedText> apply_expansion(const PlacedText* value, std::string_view operation,
                                          const PlacedText& operand) {
  const bool missing = value == nullptr || (operation.starts_with(':') && value->text.empty());
  if (operation.ends_with('-') || operation.ends_with('=')) return missing ? operand : *value;
  if (operation.ends_with('+')) return missing ? PlacedText() : operand;
  if (value == nullptr) return std::nullopt;
  if (operation.ends_with('?') || (operation.empty() && operand.text.empty())) return *value;
  if (operation.empty() || is_unresolved(value->text) || is_unresolved(operand.text) ||
      std::max(value->text.size(), operand.text.size()) > kLongestEditedValue) {
    return std::nullopt;
  }
  if (operation.starts_with('/')) return with_replacement(*value, operation.size() == 2, operand);
  return without_affix(*value, operation, operand.text);
}

}  // namespace

std::size_t shell_name_length(std::string_view text) {
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return std::ranges::find_if_not(text, in_name) - text.begin();
}

std::optional<Pin> variable_pin(std::string_view name, const PlacedText& value, const Config& config) {
  auto pin = variable_pin(name, value.text, value.locate(0), config);
  if (pin && !value.unbroken(0, value.text.size())) pin->location.column = 0;
  return pin;
}

PlacedText placed_lines(const PinFile& file) {
  PlacedText text;
  int number = 0;
  for (const auto line : split_lines(file.text)) text.append(std::string(line) + "\n", {file.path, ++number, 1});
  return text;
}

void ShellCursor::skip(std::size_t count) {
  at_ += std::min(count, rest().size());
}

bool ShellCursor::take(std::string_view text) {
  const bool next = rest().starts_with(text);
  if (next) skip(text.size());
  return next;
}

void ShellCursor::skip_blanks() {
  while (take(" ") || take("\t") || take("\\\n")) {
  }
}

void ShellCursor::copy(PlacedText& word, std::size_t count) {
  for (auto text = rest().substr(0, count); !text.empty();) {
    const auto line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    word.append(line, source_.locate(at_));
    skip(line.size());
    text.remove_prefix(line.size());
  }
}

ShellWord ShellCursor::word(std::string_view ends) {
  if (++depth_ > kDeepestShellNesting) {
    throw Error(fmt::format("variables are nested deeper than the limit of {}", kDeepestShellNesting));
  }
  const std::string special = std::string(ends) + "'\"\\$`";
  ShellWord word;
  while (!rest().empty() && ends.find(rest().front()) == std::string_view::npos) {
    if (take("'")) {
      word.quoted = true;
      copy(word, rest().find('\''));
      skip(1);
    } else if (take("\"")) {
      word.quoted = true;
      read_double_quoted(word);
    } else if (take("\\")) {
      read_escape(word, false);
    } else if (rest().front() == '$' || rest().front() == '`') {
      read_expansion(word);
    } else {
      copy(word, rest().find_first_of(special));
    }
  }
  --depth_;
  return word;
}

void ShellCursor::read_escape(PlacedText& word, bool in_quotes) {
  if (take("\n") || rest().empty()) return;
  if (in_quotes && !contains("\"\\$`", rest().substr(0, 1))) word.append("\\", source_.locate(at_ - 1));
  copy(word, 1);
}

void ShellCursor::read_double_quoted(PlacedText& word) {
  while (!rest().empty() && !take("\"")) {
    if (take("\\")) {
      read_escape(word, true);
    } else if (rest().front() == '$' || rest().front() == '`') {
      read_expansion(word);
    } else {
      copy(word, rest().find_first_of("\"\\$`"));
    }
  }
}

std::string_view ShellCursor::read_name() {
  const auto name = rest().substr(0, shell_name_length(rest()));
  skip(name.size());
  return name;
}

void ShellCursor::read_expansion(PlacedText& word) {
  const auto start = at_;
  std::optional<PlacedText> value;
  std::string_view name;
  if (take("`")) {
    skip(rest().find('`'));
    skip(1);
  } else if (take("$(")) {
    skip_substitution();
  } else if (take("${")) {
    name = rest().substr(0, shell_name_length(rest()));
    value = read_braces();
  } else {
    skip(1);
    name = read_name();
    if (const auto known = variables_.find(name); known != variables_.end()) value = known->second;
  }
  if (!value) return word.append("$" + std::string(name.empty() ? "_" : name), source_.locate(start));
  if (word.text.size() + value->text.size() > kLongestExpansion) {
    throw Error(fmt::format("line {} expands to more than the limit of {} bytes", source_.locate(start).line,
                            kLongestExpansion));
  }
  word.append(*value);
}

std::optional<PlacedText> ShellCursor::read_braces() {
  const auto name = read_name();
  std::string_view operation;
  for (const auto* known : {":-", ":=", ":+", ":?", "-", "=", "+", "?", "##", "#", "%%", "%", "//", "/"}) {
    if (operation.empty() && take(known)) operation = known;
  }
  const ShellWord operand = word("}");
  skip(1);
  if (name.empty()) return std::nullopt;
  const auto variable = variables_.find(name);
  auto value = apply_expansion(variable == variables_.end() ? nullptr : &variable->second, operation, operand);
  if (operation.ends_with('=')) defaults_.emplace(name, *value);
  return value;
}

void ShellCursor::skip_substitution() {
  for (int open = 1; open > 0 && !rest().empty();) {
    if (take("(")) {
      ++open;
    } else if (take(")")) {
      --open;
    } else if (take(" #") || take("\t#") || take("\n#")) {
      skip(rest().find('\n'));
    } else if (!take(" ") && !take("\t") && !take("\n")) {
      word("() \t\n");
    }
  }
}

}  // namespace abibot
