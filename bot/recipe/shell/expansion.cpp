// Words to fields: braces, `~`, substitutions, splitting and globs.

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/shell/conditions.hpp"
#include "bot/recipe/shell/shell.hpp"

namespace abibot {
namespace {

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) result += '\\';
    result += letter;
  }
  return result;
}

/// What stands for `{a,b}` or `{1..3}`, given the text between the braces; empty if they are plain text.
std::vector<PlacedText> brace_items(const PlacedText& inner) {
  std::vector<PlacedText> items;
  const auto dots = inner.text.find("..");
  if (contains(inner.text, ",")) {
    for (const auto item : split(inner.text, ','))
      items.push_back(inner.substr(item.data() - inner.text.data(), item.size()));
  } else if (dots != std::string::npos) {
    const auto first = parse_unsigned(inner.text.substr(0, dots));
    const auto last = parse_unsigned(inner.text.substr(dots + 2));
    for (std::uint64_t i = 0; first && last && *first <= *last && i <= *last - *first && i <= kLoopTurnLimit; ++i) {
      items.push_back(computed_at(std::to_string(*first + i), inner.locate(0)));
    }
  }
  return items;
}

/// The words for the first pair of braces that has alternatives.
std::vector<ShellWord> without_braces(const ShellWord& word) {
  for (std::size_t i = 0; i < word.size(); ++i) {
    const PlacedText& text = word[i].text;
    const auto open = text.text.find('{');
    const auto close = text.text.find('}', open);
    if (word[i].kind != ShellPart::Kind::text || word[i].quoted || close == std::string::npos) continue;
    std::vector<ShellWord> words;
    for (const PlacedText& item : brace_items(text.substr(open + 1, close - open - 1))) {
      PlacedText& changed = words.emplace_back(word)[i].text = text.substr(0, open);
      changed.append(item);
      changed.append(text.substr(close + 1));
    }
    if (!words.empty()) return words;
  }
  return {word};
}

/// Collects the fields of one word.
class FieldList {
 public:
  FieldList(const Shell& shell, std::vector<PlacedText>& fields) : shell_(shell), fields_(fields) {}

  void add(const PlacedText& text, bool quoted) {
    current_.append(text);
    pattern_ += quoted ? escaped(text.text, "*?[]\\") : text.text;
    started_ = started_ || quoted || !text.text.empty();
    wild_ = wild_ || (!quoted && text.text.find_first_of("*?") != std::string::npos);
  }

  void add_split(const PlacedText& text) {
    const auto own = shell_.state.variables.find("IFS");
    const bool usual = own == shell_.state.variables.end() || own->second.values.empty();
    const std::string separators = usual ? " \t\n" : own->second.values[0].text;
    for (std::size_t at = 0;;) {
      const auto end = text.text.find_first_of(separators, at);
      add(text.substr(at, end - at), false);
      if (end == std::string::npos) return;
      started_ = started_ || !contains(" \t\n", text.text.substr(end, 1));
      finish();
      at = end + 1;
    }
  }

  void finish() {
    const auto matches = wild_ ? shell_.disk().glob(shell_.absolute(pattern_)) : std::vector<std::string>();
    for (const std::string& path : matches) {
      const bool relative = !pattern_.starts_with('/') && lies_in(path, shell_.state.folder);
      const std::string start = pattern_.starts_with("./") ? "./" : "";
      fields_.push_back(
          computed_at(relative ? start + path_below(path, shell_.state.folder) : path, current_.locate(0)));
    }
    if (started_ && matches.empty()) fields_.push_back(std::move(current_));
    current_ = {};
    pattern_.clear();
    started_ = wild_ = false;
  }

 private:
  const Shell& shell_;
  std::vector<PlacedText>& fields_;
  PlacedText current_;
  std::string pattern_;
  bool started_ = false;
  bool wild_ = false;
};

/// The text of a word's first part, with the home folder for a `~` that it starts with.
PlacedText with_home(const ShellPart& part, const Shell& shell) {
  if (part.quoted || (part.text.text != "~" && !part.text.text.starts_with("~/"))) return part.text;
  PlacedText text = shell.value("HOME");
  text.append(part.text.substr(1));
  return text;
}

}  // namespace

std::vector<PlacedText> Shell::values_of(const ShellPart& part) {
  std::vector<PlacedText> values;
  const Location place = part.text.locate(0);
  if (part.kind == ShellPart::Kind::variable) {
    values = parameter(part);
  } else if (part.kind == ShellPart::Kind::arithmetic) {
    const auto number = calculate(part.operands[0]);
    values = {computed_at(number ? std::to_string(*number) : unknown_value("number"), place)};
  } else {
    const Location outer = location_;
    PlacedText printed = capture([&] { in_subshell([&] { return execute(*part.script, Use::ignored); }); });
    location_ = outer;
    if (part.kind == ShellPart::Kind::process) {
      values = {computed_at(fmt::format("/proc/self/fd/{}", ++pipes_), place)};
      disk_.write(values[0].text, std::move(printed));
    } else {
      values = {printed.substr(0, printed.text.find_last_not_of('\n') + 1)};
    }
  }
  for (const PlacedText& text : values) spend(1 + text.text.size() / 16 + text.pieces.size());
  return values;
}

PlacedText Shell::expand(const ShellWord& word) {
  PlacedText text;
  for (const ShellPart& part : word) {
    if (part.kind == ShellPart::Kind::text) {
      text.append(&part == word.data() ? with_home(part, *this) : part.text);
      continue;
    }
    bool first = true;
    for (const PlacedText& item : values_of(part)) {
      if (!std::exchange(first, false)) text.append(computed_at(" ", item.locate(0)));
      text.append(item);
    }
    if (text.text.size() > kLongestExpansion) {
      throw Error(fmt::format("line {} expands to more than the limit of {} bytes", part.text.locate(0).line,
                              kLongestExpansion),
                  Error::Kind::limit);
    }
  }
  return text;
}

std::string Shell::pattern(const ShellWord& word, std::string_view special) {
  std::string result;
  for (const ShellPart& part : word) result += escaped(expand({part}).text, part.quoted ? special : "");
  return result;
}

std::vector<PlacedText> Shell::fields(const std::vector<ShellWord>& words) {
  std::vector<PlacedText> result;
  FieldList list(*this, result);
  for (const ShellWord& written : words) {
    for (const ShellWord& word : without_braces(written)) {
      for (const ShellPart& part : word) {
        spend(1 + part.text.text.size() / 16);
        if (part.kind == ShellPart::Kind::text) {
          list.add(&part == word.data() ? with_home(part, *this) : part.text, part.quoted);
          continue;
        }
        bool first = true;
        for (const PlacedText& item : values_of(part)) {
          if (!std::exchange(first, false)) list.finish();
          part.quoted ? list.add(item, true) : list.add_split(item);
        }
      }
      list.finish();
    }
  }
  spend(result.size());
  return result;
}

std::optional<std::int64_t> Shell::calculate(const ShellWord& expression) {
  const auto store = [&](const std::string& name, std::optional<std::int64_t> number) {
    assign(name, computed_at(number ? std::to_string(*number) : unknown_value(name), location_));
  };
  return evaluate_arithmetic(expand(expression).text,
                             {[&](auto name) { return without_inherited(value(name).text); }, store});
}

}  // namespace abibot
