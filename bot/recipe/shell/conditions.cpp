#include "bot/recipe/shell/conditions.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/shell/regex.hpp"
#include "bot/recipe/shell/shell.hpp"

namespace abibot {
namespace {

constexpr std::array kComparisons = {"=", "==", "!=", "=~", "<", ">", "-eq", "-ne", "-lt", "-le", "-gt", "-ge"};
constexpr std::size_t kMostTestWords = 256;

class TestExpression {
 public:
  TestExpression(std::span<const PlacedText> words, bool extended, Shell& shell)
      : words_(words), extended_(extended), shell_(shell) {}

  Truth evaluate() {
    const Truth result = words_.empty() ? Truth::no : either();
    return words_.empty() ? result : Truth::maybe;
  }

 private:
  bool take(std::string_view word) {
    const bool next = !words_.empty() && words_[0].text == word;
    if (next) words_ = words_.subspan(1);
    return next;
  }
  const PlacedText& next() { return std::exchange(words_, words_.subspan(1)).front(); }

  Truth either() {
    Truth result = both();
    while (take(extended_ ? "||" : "-o")) result = std::max(result, both());
    return result;
  }

  Truth both() {
    Truth result = single();
    while (take(extended_ ? "&&" : "-a")) result = std::min(result, single());
    return result;
  }

  Truth single() {
    if (words_.size() > 2 && has(kComparisons, words_[1].text)) {
      const PlacedText& left = next();
      const std::string& sign = next().text;
      return compare(left, sign, without_inherited(next().text));
    }
    if (words_.size() > 1 && take("!")) return opposite(single());
    if (words_.size() > 2 && take("(")) {
      const Truth result = either();
      return take(")") ? result : Truth::maybe;
    }
    if (words_.empty()) return Truth::maybe;
    const std::string& first = next().text;
    const bool unary = first.size() == 2 && first[0] == '-' && !words_.empty();
    return unary ? examine(first[1], next().text) : examine('n', first);
  }

  Truth examine(char test, const std::string& operand) const {
    if (test == 'n' || test == 'z') {
      const std::string text = without_inherited(operand);
      const bool may_be_empty = text.starts_with(kUnknownMark) && text.ends_with(kMarkEnd);
      return may_be_empty ? Truth::maybe : truth_of(text.empty() == (test == 'z'));
    }
    if (test == 'v') return truth_of(!without_inherited(shell_.value(operand).text).empty());
    if (!contains("edfrsx", {&test, 1})) return Truth::maybe;
    const std::string path = shell_.absolute(operand);
    const DiskFile file = shell_.disk().find(path);
    if (without_inherited(operand).empty() || file.kind == DiskFile::Kind::absent) return Truth::no;
    if (!shell_.disk().exists(path)) return Truth::maybe;
    if (test == 's' && file.kind == DiskFile::Kind::text) return examine('n', file.text.text);
    if (file.kind == DiskFile::Kind::artifact || (test != 'd' && test != 'f')) return Truth::yes;
    return truth_of(shell_.disk().is_folder(path) == (test == 'd'));
  }

  Truth compare(const PlacedText& subject, const std::string& sign, const std::string& right) {
    const std::string left = without_inherited(subject.text);
    if (sign == "=" || sign == "==" || sign == "!=") {
      const Truth equal = extended_                  ? matches_pattern(left, right)
                          : is_unknown(left + right) ? Truth::maybe
                                                     : truth_of(left == right);
      return sign == "!=" ? opposite(equal) : equal;
    }
    if (is_unknown(left + right)) return Truth::maybe;
    if (sign == "=~") return search(left == subject.text ? subject : computed_at(left, subject.locate(0)), right);
    if (sign == "<" || sign == ">") return truth_of(sign == "<" ? left < right : left > right);
    const auto a = parse_integer(extended_ && left.empty() ? "0" : left);
    const auto b = parse_integer(extended_ && right.empty() ? "0" : right);
    if (!a || !b) return extended_ || is_unknown(subject.text) ? Truth::maybe : Truth::no;
    if (*a == *b) return truth_of(sign == "-eq" || sign == "-le" || sign == "-ge");
    return truth_of(sign == "-ne" || sign.starts_with(*a < *b ? "-l" : "-g"));
  }

  Truth search(const PlacedText& subject, const std::string& expression) {
    const auto regex = Regex::compile(expression, true);
    if (!regex) return Truth::maybe;
    const auto match = regex->search(subject.text);
    auto& groups = shell_.state.variables["BASH_REMATCH"].values;
    groups.clear();
    for (const auto& [start, end] : match.value_or(Regex::Match()))
      groups.push_back(subject.substr(start, end - start));
    return truth_of(match.has_value());
  }

  std::span<const PlacedText> words_;
  bool extended_;
  Shell& shell_;
};

}  // namespace

Truth outcome_of_test(std::span<const PlacedText> words, bool extended, Shell& shell) {
  return words.size() > kMostTestWords ? Truth::maybe : TestExpression(words, extended, shell).evaluate();
}

Truth matches_pattern(std::string_view text, std::string_view pattern) {
  const std::string subject = without_inherited(text);
  const std::string wanted = without_inherited(pattern);
  if (is_unknown(wanted)) return Truth::maybe;
  if (!is_unknown(subject) || wanted == "*") return truth_of(glob_match(wanted, subject));
  // The known start of a text may already decide.
  const auto start = std::string_view(subject).substr(0, subject.find(kUnknownMark));
  const auto fixed = std::string_view(wanted).substr(0, wanted.find_first_of("*?[\\"));
  if (start.starts_with(fixed) && wanted.substr(fixed.size()) == "*") return Truth::yes;
  return start.starts_with(fixed) || fixed.starts_with(start) ? Truth::maybe : Truth::no;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace abibot
