// sed's commands `s`, `d`, `p`, `a` and `i`, with addresses.

#include <algorithm>
#include <cctype>

#include "analyzers/base/text/text.hpp"
#include "bot/recipe/shell/regex.hpp"
#include "bot/recipe/shell/shell.hpp"
#include "bot/recipe/shell/tools.hpp"

namespace abibot {
namespace {

struct SedAddress {
  std::optional<Regex> regex;
  /// Counts from 1; 0 is the last line.
  std::size_t line = 0;

  bool matches(const std::string& text, std::size_t number, std::size_t count) const {
    return regex ? regex->search(text).has_value() : number == (line == 0 ? count : line);
  }
};

struct SedCommand {
  std::vector<SedAddress> addresses;
  bool negated = false;
  char action = 0;
  std::optional<Regex> pattern;
  /// The replacement, or the line to add.
  PlacedText text;
  std::string flags;
  bool in_range = false;
};

class SedParser {
 public:
  SedParser(const PlacedText& script, bool extended) : script_(script), rest_(script.text), extended_(extended) {}

  /// Nothing if the script has what is not understood.
  std::optional<std::vector<SedCommand>> parse() {
    constexpr std::size_t kMostSedCommands = 64;
    std::vector<SedCommand> commands;
    while (skip(" \t\n;"), !rest_.empty()) {
      if (commands.size() == kMostSedCommands || !read(commands.emplace_back())) return std::nullopt;
    }
    return commands;
  }

 private:
  void skip(std::string_view letters) { rest_.remove_prefix(std::min(rest_.find_first_not_of(letters), rest_.size())); }
  std::string_view take(std::size_t size) {
    return std::exchange(rest_, rest_.substr(std::min(size, rest_.size()))).substr(0, size);
  }
  bool take_if(char letter) { return rest_.starts_with(letter) && !take(1).empty(); }

  std::string_view until(char end) {
    std::size_t size = 0;
    while (size < rest_.size() && rest_[size] != end) size += rest_[size] == '\\' ? 2 : 1;
    const auto text = take(size);
    take(1);
    return text;
  }

  std::optional<Regex> compile(std::string_view written, char end, bool ignore_case) const {
    const std::string plain = end == '|' && extended_ ? "[|]" : std::string(1, end);
    return written.empty()
               ? std::nullopt
               : Regex::compile(replace_all(written, std::string{'\\', end}, plain), extended_, ignore_case);
  }

  bool read(SedCommand& command) {
    do {
      if (take_if('/')) {
        const auto written = until('/');
        if (!command.addresses.emplace_back(SedAddress{compile(written, '/', take_if('I'))}).regex) return false;
      } else if (take_if('$')) {
        command.addresses.emplace_back();
      } else if (const auto number = parse_unsigned(take(rest_.find_first_not_of("0123456789")))) {
        if (command.addresses.emplace_back(SedAddress{.line = *number}).line == 0) return false;
      }
    } while (take_if(','));
    skip(" ");
    command.negated = take_if('!');
    command.action = rest_.empty() ? '\0' : take(1)[0];
    if (command.action == 'a' || command.action == 'i') {
      skip(" ");
      if (take_if('\\')) take_if('\n');
      command.text = script_.part(take(rest_.find('\n')));
      return true;
    }
    if (command.action != 's' || rest_.empty()) return command.action == 'd' || command.action == 'p';
    const char end = take(1)[0];
    const auto written = until(end);
    command.text = script_.part(until(end));
    command.flags = take(rest_.find_first_of(" ;\n"));
    command.pattern = compile(written, end, contains(lower(command.flags), "i"));
    return command.pattern && command.flags.find_first_not_of("gpiI") == std::string::npos;
  }

  const PlacedText& script_;
  std::string_view rest_;
  bool extended_;
};

PlacedText replacement_for(const PlacedText& written, const PlacedText& line, const Regex::Match& match) {
  PlacedText result;
  for (std::size_t at = 0; result.text.size() < kLongestExpansion;) {
    const auto special = written.text.find_first_of("\\&", at);
    result.append(written.substr(at, special - at));
    if (special == std::string::npos) break;
    const char letter = written.text[special] == '&' ? '0' : written.text[special + 1];
    if (std::isdigit(static_cast<unsigned char>(letter)) == 0) {
      result.append(letter == 'n' ? computed_at("\n", written.locate(special)) : written.substr(special + 1, 1));
    } else if (const std::size_t group = letter - '0'; group < match.size()) {
      result.append(line.substr(match[group].first, match[group].second - match[group].first));
    }
    at = std::min(special + (written.text[special] == '&' ? 1 : 2), written.text.size());
  }
  return result;
}

bool substitute(const SedCommand& command, PlacedText& line) {
  PlacedText result;
  std::optional<std::size_t> done;
  for (std::size_t at = 0; at <= line.text.size() && result.text.size() < kLongestExpansion;) {
    const auto match = command.pattern->search(line.text, at);
    if (!match) break;
    const auto [start, end] = match->front();
    at = std::max(end, start + 1);
    if (start == end && done == start) continue;
    result.append(line.substr(done.value_or(0), start - done.value_or(0)));
    result.append(replacement_for(command.text, line, *match));
    done = end;
    if (!contains(command.flags, "g")) break;
  }
  if (!done) return false;
  result.append(line.substr(*done));
  line = std::move(result);
  return true;
}

bool applies(SedCommand& command, const std::string& line, std::size_t number, std::size_t count) {
  const auto& addresses = command.addresses;
  const bool was_in_range = command.in_range;
  const bool selected = addresses.empty() || was_in_range || addresses[0].matches(line, number, count);
  if (selected && addresses.size() > 1) {
    const SedAddress& end = addresses[1];
    command.in_range =
        end.regex ? !was_in_range || !end.matches(line, number, count) : end.line == 0 || number < end.line;
  }
  return selected != command.negated;
}

std::optional<PlacedText> edit_text(std::vector<SedCommand> commands, const PlacedText& input, bool quiet) {
  auto lines = lines_of(input);
  PlacedText output;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    PlacedText after;
    bool deleted = false;
    for (SedCommand& command : commands) {
      if (deleted || !applies(command, lines[i].text, i + 1, lines.size())) continue;
      deleted = command.action == 'd';
      if (command.action == 'a' || command.action == 'i')
        add_line(command.action == 'a' ? after : output, command.text);
      const bool substituted = command.action == 's' && substitute(command, lines[i]);
      if (command.action == 'p' || (substituted && contains(command.flags, "p"))) add_line(output, lines[i]);
      if (output.text.size() + lines[i].text.size() > kLongestExpansion) return std::nullopt;
    }
    if (!deleted && !quiet) add_line(output, lines[i]);
    output.append(after);
  }
  output.gap = input.gap;
  return input.text.ends_with('\n') || output.text.empty() ? output : output.substr(0, output.text.size() - 1);
}

}  // namespace

std::optional<ShellResult> run_sed(const ShellCommand& command, Shell& shell) {
  std::vector<PlacedText> words = command.words;
  bool in_place = false;
  std::erase_if(words, [&](const PlacedText& word) {
    const bool is_flag = word.text.starts_with("-i.") || word.text.starts_with("--in-place");
    in_place = in_place || is_flag;
    return is_flag;
  });
  const ToolArguments arguments(words, "e");
  in_place = in_place || arguments.has('i');
  std::span<const PlacedText> files = arguments.operands;
  PlacedText script;
  for (const PlacedText& part : arguments.values('e')) add_line(script, part);
  if (!arguments.has('e') && !files.empty()) script = std::exchange(files, files.subspan(1))[0];
  const auto commands =
      arguments.only("einEr") ? SedParser(script, arguments.has('E') || arguments.has('r')).parse() : std::nullopt;
  const auto edit = [&](const std::optional<PlacedText>& input) {
    if (input) shell.budget -= static_cast<std::int64_t>(input->text.size() / 4);
    const bool known = commands && input && !is_unknown(input->text) && shell.budget > 0;
    return known ? edit_text(*commands, *input, arguments.has('n')) : std::nullopt;
  };
  if (!in_place) return ShellResult{.output = edit(filter_input(files, command, shell))};
  for (const PlacedText& file : files) {
    const std::string path = shell.absolute(file.text);
    const auto before = shell.disk().read(path);
    if (!before) continue;
    const PlacedText after =
        edit(before).value_or(computed_at(unknown_value(joined_words(command.words).text), command.location));
    if (after.text != before->text) shell.disk().write(path, after);
  }
  return ShellResult{.output = PlacedText()};
}

}  // namespace abibot
