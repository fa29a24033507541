#include "bot/recipe/shell/tools.hpp"

#include <algorithm>

#include "analyzers/base/text/text.hpp"
#include "bot/recipe/shell/conditions.hpp"
#include "bot/recipe/shell/shell.hpp"

namespace abibot {
namespace {

PlacedText unescaped(const PlacedText& text) {
  PlacedText result;
  for (std::size_t at = 0;;) {
    const auto slash = text.text.find('\\', at);
    result.append(text.substr(at, slash - at));
    if (slash == std::string::npos) return result;
    const std::string letter = text.text.substr(slash + 1, 1);
    result.append(computed_at(letter == "n"    ? "\n"
                              : letter == "t"  ? "\t"
                              : letter == "\\" ? "\\"
                                               : "\\" + letter,
                              text.locate(slash)));
    at = slash + 1 + letter.size();
  }
}

PlacedText echo(std::span<const PlacedText> words) {
  std::string flags;
  const auto is_flag = [](const std::string& word) {
    return word.size() > 1 && word[0] == '-' && word.find_first_not_of("neE", 1) == std::string::npos;
  };
  for (; !words.empty() && is_flag(words[0].text); words = words.subspan(1)) flags += words[0].text;
  PlacedText text = contains(flags, "e") ? unescaped(joined_words(words)) : joined_words(words);
  if (!contains(flags, "n")) add_line(text, {});
  return text;
}

std::optional<PlacedText> print_formatted(std::span<const PlacedText> words) {
  if (!words.empty() && words[0].text == "--") words = words.subspan(1);
  if (words.empty() || words[0].text == "-v") return std::nullopt;
  const PlacedText format = unescaped(words[0]);
  PlacedText result;
  std::size_t next = 1;
  do {
    for (std::size_t at = 0;;) {
      const auto sign = format.text.find('%', at);
      result.append(format.substr(at, sign - at));
      if (sign == std::string::npos) break;
      const char kind = format.text[sign + 1];
      if (kind != '%' && kind != 's' && kind != 'd') return std::nullopt;
      if (kind == '%') result.append(format.substr(sign, 1));
      if (kind != '%' && next < words.size()) result.append(words[next++]);
      at = sign + 2;
    }
  } while (next > 1 && next < words.size() && result.text.size() < kLongestExpansion);
  return result;
}

std::optional<PlacedText> count_up(std::span<const PlacedText> words) {
  const auto first = words.size() == 2 ? parse_integer(words[0].text) : 1;
  const auto last = words.size() == 1 || words.size() == 2 ? parse_integer(words.back().text) : std::nullopt;
  if (!first || !last || *first < 0 || *last > std::int64_t{2} * kLoopTurnLimit) return std::nullopt;
  PlacedText text;
  for (auto number = *first; number <= *last; ++number)
    add_line(text, computed_at(std::to_string(number), words[0].locate(0)));
  return text;
}

/// What the programs print whose whole output is one line about a path or the machine.
std::optional<PlacedText> one_line(std::string_view name, const ShellCommand& command, const Shell& shell) {
  const ToolArguments arguments(command.words, "");
  const auto computed = [&](std::string_view text) { return computed_at(text, command.location); };
  const std::string last = command.words.back().text;
  if (name == "pwd") return computed(shell.state.folder);
  if (name == "arch" || (name == "uname" && (last == "-m" || last == "-p" || last == "-i")))
    return computed(shell.platform);
  if (name == "uname" && (last == "-s" || command.words.size() == 1)) return computed("Linux");
  if (name == "dpkg" && last == "--print-architecture")
    return computed(shell.platform == "aarch64" ? "arm64" : "amd64");
  if (arguments.operands.empty()) return std::nullopt;
  PlacedText path = arguments.operands[0];
  if (name == "realpath" || (name == "readlink" && arguments.has('f'))) return computed(shell.absolute(path.text));
  path = path.substr(0, std::max<std::size_t>(path.text.find_last_not_of('/') + 1, 1));
  const auto slash = path.text.rfind('/');
  if (is_unknown(path.text.substr(slash + 1))) return std::nullopt;
  if (name == "dirname")
    return slash == std::string::npos ? computed(".") : path.substr(0, std::max<std::size_t>(slash, 1));
  if (name != "basename") return std::nullopt;
  const std::string suffix = arguments.operands.size() > 1 ? arguments.operands[1].text : "";
  path = path.substr(slash + 1);
  return path.text.ends_with(suffix) && path.text != suffix ? path.substr(0, path.text.size() - suffix.size()) : path;
}

}  // namespace

ToolArguments::ToolArguments(std::span<const PlacedText> words, std::string_view valued, bool in_order) {
  bool ended = false;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string& word = words[i].text;
    if (ended || word.size() < 2 || word[0] != '-') {
      operands.push_back(words[i]);
      ended = ended || in_order;
    } else if (word.starts_with("--")) {
      ended = word == "--";
      if (!ended) long_options.push_back(words[i]);
    } else {
      const std::size_t last = std::min(word.find_first_of(valued, 1), word.size());
      for (std::size_t at = 1; at < last; ++at) letters_.emplace(word[at], PlacedText());
      if (last + 1 < word.size()) letters_.emplace(word[last], words[i].substr(last + 1));
      if (last + 1 == word.size() && i + 1 < words.size()) letters_.emplace(word[last], words[++i]);
    }
  }
}

bool ToolArguments::only(std::string_view letters) const {
  return long_options.empty() && std::ranges::all_of(letters_, [&](const auto& entry) {
           return letters.find(entry.first) != std::string_view::npos;
         });
}

std::vector<PlacedText> ToolArguments::values(char letter) const {
  std::vector<PlacedText> found;
  for (auto [entry, end] = letters_.equal_range(letter); entry != end; ++entry) found.push_back(entry->second);
  return found;
}

std::optional<PlacedText> ToolArguments::placed(char letter) const {
  return has(letter) ? std::optional(values(letter).back()) : std::nullopt;
}

PlacedText joined_words(std::span<const PlacedText> words) {
  PlacedText text;
  for (const PlacedText& word : words) {
    if (&word != words.data()) text.append(computed_at(" ", word.locate(0)));
    text.append(word);
  }
  return text;
}

std::vector<PlacedText> lines_of(const PlacedText& text) {
  std::vector<PlacedText> lines;
  for (const auto line : split_lines(text.text)) lines.push_back(text.part(line));
  return lines;
}

void add_line(PlacedText& text, const PlacedText& line) {
  text.append(line);
  text.append("\n", text.locate(text.text.size()));
}

std::optional<PlacedText> filter_input(std::span<const PlacedText> files, const ShellCommand& command,
                                       const Shell& shell) {
  if (files.empty()) return command.input;
  PlacedText text;
  for (const PlacedText& file : files) {
    const auto part = file.text == "-" ? command.input : shell.disk().read(shell.absolute(file.text));
    if (!part || text.text.size() > kLongestExpansion) return std::nullopt;
    text.append(*part);
  }
  return text;
}

std::optional<ShellResult> run_tool(const ShellCommand& command, Shell& shell) {
  const std::string_view name = base_name(command.words[0].text);
  const auto operands = std::span(command.words).subspan(1);
  if (name == "echo") return ShellResult{.output = echo(operands)};
  if (name == "printf") return ShellResult{.output = print_formatted(operands)};
  if (name == "seq") return ShellResult{.output = count_up(operands)};
  if (name == "sed") return run_sed(command, shell);
  if (const auto line = one_line(name, command, shell)) {
    ShellResult result{.output = PlacedText()};
    add_line(*result.output, *line);
    return result;
  }
  auto result = run_file_tool(command, shell);
  return result ? result : run_filter(command, shell);
}

}  // namespace abibot
