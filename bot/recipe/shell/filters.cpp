// cat, cut, tr, grep, head, tail, sort and the simplest uses of awk.

#include <algorithm>
#include <array>
#include <cstring>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/shell/regex.hpp"
#include "bot/recipe/shell/shell.hpp"
#include "bot/recipe/shell/tools.hpp"

namespace abibot {
namespace {

using Filtered = std::optional<PlacedText>;

/// Whether a list such as `1,3-` has the number.
bool list_has(std::string_view list, std::size_t number) {
  return std::ranges::any_of(split(list, ','), [&](std::string_view range) {
    const auto ends = split(range, '-');
    return parse_unsigned(ends.front()).value_or(1) <= number && number <= parse_unsigned(ends.back()).value_or(number);
  });
}

Filtered cut(const ToolArguments& arguments, const PlacedText& input) {
  const std::string separator = arguments.has('d') ? arguments.value('d') : "\t";
  const std::string list = arguments.value('f') + arguments.value('c');
  if (!arguments.only("dfc") || separator.size() != 1 || list.empty() || list.size() > 64) return std::nullopt;
  PlacedText output;
  for (const PlacedText& line : lines_of(input)) {
    const auto fields = split(line.text, separator[0]);
    bool first = true;
    for (std::size_t i = 0; arguments.has('c') && i < line.text.size(); ++i) {
      if (list_has(list, i + 1)) output.append(line.substr(i, 1));
    }
    for (std::size_t i = 0; arguments.has('f') && i < fields.size(); ++i) {
      if (fields.size() > 1 && !list_has(list, i + 1)) continue;
      const std::size_t before = std::exchange(first, false) ? 0 : 1;
      output.append(line.substr(fields[i].data() - line.text.data() - before, fields[i].size() + before));
    }
    add_line(output, {});
  }
  return output;
}

std::string letters_of_set(std::string set) {
  for (const auto& [name, letters] : {std::pair("[:upper:]", "A-Z"),
                                      {"[:lower:]", "a-z"},
                                      {"[:digit:]", "0-9"},
                                      {"[:space:]", " \t\r\n"},
                                      {"\\n", "\n"},
                                      {"\\r", "\r"},
                                      {"\\t", "\t"},
                                      {"\\.", "."}}) {
    set = replace_all(set, name, letters);
  }
  std::string letters;
  for (std::size_t i = 0; i < set.size(); ++i) {
    const bool range = i + 2 < set.size() && set[i + 1] == '-';
    const int last = static_cast<unsigned char>(set[range ? i + 2 : i]);
    for (int letter = static_cast<unsigned char>(set[i]); letter <= last; ++letter)
      letters += static_cast<char>(letter);
    i += range ? 2 : 0;
  }
  return letters;
}

Filtered translate(const ToolArguments& arguments, const PlacedText& input) {
  const auto& sets = arguments.operands;
  if (!arguments.only("d") || sets.size() != (arguments.has('d') ? 1 : 2) || sets[0].text.size() > 64)
    return std::nullopt;
  const std::string from = letters_of_set(sets[0].text);
  const std::string to = arguments.has('d') ? "" : letters_of_set(sets[1].text.substr(0, 64));
  PlacedText output;
  for (std::size_t at = 0;;) {
    const auto found = input.text.find_first_of(from, at);
    output.append(input.substr(at, found - at));
    if (found == std::string::npos) return output;
    if (!to.empty())
      output.append(
          computed_at(to.substr(std::min(from.rfind(input.text[found]), to.size() - 1), 1), input.locate(found)));
    at = found + 1;
  }
}

Filtered some_lines(bool head, const ShellCommand& command, const ToolArguments& arguments, const PlacedText& input) {
  const std::string first = command.words.size() > 1 ? command.words[1].text : "";
  const std::string written = arguments.has('n')       ? arguments.value('n')
                              : first.starts_with('-') ? first.substr(1)
                                                       : "10";
  const bool from_line = !head && written.starts_with('+');
  const auto count = parse_unsigned(written.substr(from_line ? 1 : 0));
  if (!count) return std::nullopt;
  const auto lines = lines_of(input);
  PlacedText output;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (head ? i < *count : from_line ? i + 1 >= *count : lines.size() - i <= *count) add_line(output, lines[i]);
  }
  return output;
}

/// Only `{print …}` of fields and strings.
Filtered print_fields(const ToolArguments& arguments, const PlacedText& input) {
  std::string_view program = trim(arguments.operands[0].text);
  const std::string separator = arguments.value('F');
  if (!arguments.only("F") || !program.starts_with('{') || !program.ends_with('}') || program.size() > 64)
    return std::nullopt;
  program = trim(program.substr(1, program.size() - 2));
  if (!program.starts_with("print ") || (separator.size() > 1 && separator != "==")) return std::nullopt;
  PlacedText output;
  for (const PlacedText& line : lines_of(input)) {
    auto fields = separator.empty() ? split_words(line.text) : split(line.text, separator[0]);
    if (separator == "==") std::erase(fields, "");
    for (std::string_view rest = program.substr(5); !(rest = trim(rest)).empty();) {
      const std::size_t size =
          rest[0] == '"' ? rest.find('"', 1) + 1 : 1 + (rest[0] == '$' ? shell_name_length(rest.substr(1)) : 0);
      const auto item = rest.substr(0, size);
      const auto number = item == "$NF"           ? fields.size()
                          : item.starts_with('$') ? parse_unsigned(item.substr(1))
                                                  : std::nullopt;
      if (item == "," || item.starts_with('"')) {
        output.append(computed_at(item == "," ? " " : item.substr(1, size - 2), line.locate(0)));
      } else if (!number) {
        return std::nullopt;
      } else if (*number <= fields.size()) {
        output.append(*number == 0 ? line : line.part(fields[*number - 1]));
      }
      rest.remove_prefix(size);
    }
    add_line(output, {});
  }
  return output;
}

std::optional<ShellResult> grep(const ToolArguments& arguments, const std::vector<PlacedText>& patterns,
                                const PlacedText& input, bool extended) {
  if (!arguments.only("EFeiovqxsh") || patterns.size() > 16) return std::nullopt;
  std::vector<Regex> expressions;
  for (const PlacedText& pattern : patterns) {
    std::string text;
    for (const char letter : pattern.text)
      text += (arguments.has('F') && contains(".*[^$\\", {&letter, 1}) ? "\\" : "") + std::string(1, letter);
    const auto regex = Regex::compile(text, extended || arguments.has('E'), arguments.has('i'));
    if (!regex) return std::nullopt;
    expressions.push_back(*regex);
  }
  ShellResult result{Truth::no, PlacedText()};
  for (const PlacedText& line : lines_of(input)) {
    const auto matches = [&](const Regex& regex) {
      const auto match = regex.search(line.text);
      return match && (!arguments.has('x') || match->front().second - match->front().first == line.text.size());
    };
    const auto regex = std::ranges::find_if(expressions, matches);
    if ((regex != expressions.end()) == arguments.has('v')) continue;
    result.status = Truth::yes;
    if (arguments.has('q')) break;
    if (!arguments.has('o')) add_line(*result.output, line);
    for (std::size_t at = 0; arguments.has('o') && !arguments.has('v') && at < line.text.size();) {
      const auto match = regex->search(line.text, at);
      if (!match) break;
      const auto [start, end] = match->front();
      if (end > start) add_line(*result.output, line.substr(start, end - start));
      at = std::max(end, start + 1);
    }
  }
  return result;
}

Filtered sorted(const ToolArguments& arguments, const PlacedText& input) {
  if (!arguments.only("uV")) return std::nullopt;
  auto lines = lines_of(input);
  std::ranges::stable_sort(lines, [&](const PlacedText& a, const PlacedText& b) {
    return arguments.has('V') ? strverscmp(a.text.c_str(), b.text.c_str()) < 0 : a.text < b.text;
  });
  if (arguments.has('u')) lines.erase(std::ranges::unique(lines, {}, &PlacedText::text).begin(), lines.end());
  PlacedText output;
  for (const PlacedText& line : lines) add_line(output, line);
  return output;
}

}  // namespace

std::optional<ShellResult> run_filter(const ShellCommand& command, Shell& shell) {
  const std::string_view name = base_name(command.words[0].text);
  if (!has(std::array{"cat", "cut", "tr", "grep", "egrep", "head", "tail", "sort", "awk"}, name)) return std::nullopt;
  const bool searches = name.ends_with("grep");
  const ToolArguments arguments(command.words, name == "cut"   ? "dfc"
                                               : searches      ? "e"
                                               : name == "awk" ? "F"
                                               : name == "tr"  ? ""
                                                               : "n");
  // The operands before the files are a program, a pattern or sets of letters.
  const std::size_t leading = name == "tr"                                         ? arguments.operands.size()
                              : name == "awk" || (searches && !arguments.has('e')) ? 1
                                                                                   : 0;
  if (arguments.operands.size() < leading) return std::nullopt;
  const auto input = filter_input(std::span(arguments.operands).subspan(leading), command, shell);
  if (!input) return std::nullopt;
  shell.budget -= static_cast<std::int64_t>(input->text.size() / 4);
  if (name == "cat") return ShellResult{.output = arguments.only("") ? input : std::nullopt};
  if (is_unknown(input->text) || std::ranges::any_of(command.words, is_unknown, &PlacedText::text)) return std::nullopt;
  if (searches)
    return grep(arguments, leading == 1 ? std::vector{arguments.operands[0]} : arguments.values('e'), *input,
                name == "egrep");
  Filtered output = name == "cut"    ? cut(arguments, *input)
                    : name == "tr"   ? translate(arguments, *input)
                    : name == "awk"  ? print_fields(arguments, *input)
                    : name == "sort" ? sorted(arguments, *input)
                                     : some_lines(name == "head", command, arguments, *input);
  if (output) output->gap = input->gap;
  return ShellResult{.output = output};
}

}  // namespace abibot
