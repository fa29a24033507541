#include "bot/pins/shell_flow.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// Ordered so that `min` is "and" and `max` is "or".
enum class Truth { no, maybe, yes };

constexpr std::string_view kShellWordEnds = " \t\n;&|()<>";

Truth truth_of(bool value) {
  return value ? Truth::yes : Truth::no;
}

Truth opposite(Truth truth) {
  return truth == Truth::maybe ? truth : truth_of(truth == Truth::no);
}

/// The outcome of `[ ... ]`, `[[ ... ]]` or `test ...`.
Truth outcome_of_test(std::span<const PlacedText> words) {
  const std::string& program = words.front().text;
  const bool bracketed = (program == "[" || program == "[[") && words.back().text.starts_with(']');
  if (!bracketed && program != "test") return Truth::maybe;
  words = words.subspan(1, words.size() - (bracketed ? 2 : 1));
  if (std::ranges::any_of(words, is_unresolved, &PlacedText::text)) return Truth::maybe;
  if (words.size() == 2 && (words[0].text == "-n" || words[0].text == "-z")) {
    return truth_of(words[1].text.empty() == (words[0].text == "-z"));
  }
  if (words.size() == 3 && has(std::array{"=", "==", "!=", "-eq", "-ne"}, words[1].text)) {
    const bool equal = program == "[[" ? glob_match(words[2].text, words[0].text) : words[0].text == words[2].text;
    return truth_of(equal != (words[1].text == "!=" || words[1].text == "-ne"));
  }
  return Truth::maybe;
}

/// Assignments that are undone at the end of a script or command, so that neither has to copy every variable.
class ShellScope {
 public:
  explicit ShellScope(ShellVariables& variables) : variables_(variables) {}
  ShellScope(const ShellScope&) = delete;
  ShellScope& operator=(const ShellScope&) = delete;
  ~ShellScope() {
    for (const auto& name : assigned_) variables_.erase(name);
    variables_.merge(hidden_);
  }

  void set(const std::string& name, PlacedText value) {
    if (assigned_.insert(name).second) hidden_.insert(variables_.extract(name));
    variables_[name] = std::move(value);
  }

 private:
  ShellVariables& variables_;
  std::set<std::string> assigned_;
  ShellVariables hidden_;
};

class ShellFollower {
 public:
  ShellFollower(const PlacedText& script, ShellVariables& variables, const ShellObserver& observer)
      : variables_(variables), scope_(variables), cursor_(script, variables), observer_(observer) {}

  void run() {
    while (cursor_.skip_blanks(), !cursor_.rest().empty()) {
      if (read_separator()) continue;
      if (expects_pattern_ && !cursor_.rest().starts_with("esac")) {
        read_pattern();
      } else if (!read_keyword()) {
        read_command();
      }
    }
  }

 private:
  /// An `if`, a `case`, a loop or a `{ }` group.
  struct Block {
    /// Whether the block is reached, whether its current branch runs, and whether an earlier one ran.
    Truth reached = Truth::yes;
    Truth runs = Truth::yes;
    Truth done = Truth::no;
    /// What a `case` looks at.
    std::string subject;
  };

  Truth runs() const { return std::min(chained_, blocks_.back().runs); }

  void open_block() {
    blocks_.push_back({runs(), runs()});
    chained_ = Truth::yes;
  }

  void enter_branch(Truth condition) {
    Block& block = blocks_.back();
    block.runs = std::min({block.reached, opposite(block.done), condition});
    block.done = std::max(block.done, condition);
  }

  bool read_separator() {
    if (cursor_.take("#")) {
      cursor_.skip(cursor_.rest().find('\n'));
    } else if (cursor_.take("\n")) {
      skip_here_documents();
      if (connector_ == 0) chained_ = Truth::yes;
    } else if (cursor_.take("&&")) {
      connector_ = '&';
      chained_ = status_;
    } else if (cursor_.take("||")) {
      connector_ = '|';
      chained_ = opposite(status_);
    } else if (cursor_.take(";;")) {
      expects_pattern_ = true;
      chained_ = Truth::yes;
    } else if (cursor_.take(";") || cursor_.take("&")) {
      chained_ = Truth::yes;
    } else {
      return cursor_.take("|") || cursor_.take("(") || cursor_.take(")");
    }
    return true;
  }

  bool read_keyword() {
    const auto word = cursor_.rest().substr(0, cursor_.rest().find_first_of(kShellWordEnds));
    if (word == "if" || word == "{" || word == "do" || word == "case") {
      open_block();
    } else if (word == "then" || word == "else") {
      enter_branch(word == "then" ? status_ : Truth::yes);
    } else if (word == "elif") {
      blocks_.back().runs = std::min(blocks_.back().reached, opposite(blocks_.back().done));
    } else if (word == "fi" || word == "}" || word == "done" || word == "esac") {
      if (blocks_.size() > 1) blocks_.pop_back();
      expects_pattern_ = false;
      status_ = Truth::maybe;
    } else if (word == "!") {
      negated_ = true;
    } else {
      return false;
    }
    cursor_.skip(word.size());
    if (word != "!") connector_ = 0;
    if (word == "case") {
      cursor_.skip_blanks();
      blocks_.back().subject = cursor_.word(kShellWordEnds).text;
      cursor_.skip_blanks();
      expects_pattern_ = cursor_.take("in");
    }
    return true;
  }

  void read_pattern() {
    const std::string& subject = blocks_.back().subject;
    Truth matches = is_unresolved(subject) ? Truth::maybe : Truth::no;
    do {
      const std::string pattern(trim(cursor_.word("|)\n").text));
      matches = std::max(matches, is_unresolved(pattern) ? Truth::maybe : truth_of(glob_match(pattern, subject)));
    } while (cursor_.take("|"));
    enter_branch(matches);
    expects_pattern_ = false;
  }

  /// Reads the assignments and words up to the next separator.
  void read_command() {
    std::vector<PlacedText> words;
    std::vector<std::pair<std::string, PlacedText>> prefixes;
    bool declares = false;
    while (cursor_.skip_blanks(), !cursor_.rest().empty() && !contains("\n;&|()#", cursor_.rest().substr(0, 1))) {
      if (read_redirection()) continue;
      const auto name = cursor_.rest().substr(0, shell_name_length(cursor_.rest()));
      if ((words.empty() || declares) && !name.empty() && cursor_.take(std::string(name) + "=")) {
        prefixes.emplace_back(name, cursor_.word(kShellWordEnds));
        if (observer_.assigned) observer_.assigned(name, prefixes.back().second);
        continue;
      }
      add_fields(words, cursor_.word(kShellWordEnds));
      declares = !words.empty() && has(std::array{"export", "readonly", "local", "declare"}, words.front().text);
    }

    for (auto& [name, value] : cursor_.take_defaults()) {
      if (observer_.assigned) observer_.assigned(name, value);
      assign(name, std::move(value));
    }
    Truth outcome = Truth::yes;
    if (words.empty() || declares) {
      for (auto& [name, value] : prefixes) assign(name, std::move(value));
    } else {
      outcome = outcome_of_test(words);
      if (runs() != Truth::no && report(words, prefixes)) outcome = Truth::yes;
    }
    if (std::exchange(negated_, false)) outcome = opposite(outcome);
    status_ = connector_ == '&' ? std::min(status_, outcome) : connector_ == '|' ? std::max(status_, outcome) : outcome;
    connector_ = 0;
  }

  static void add_fields(std::vector<PlacedText>& words, const ShellWord& word) {
    if (word.quoted) return words.push_back(word);
    for (const auto field : split_words(word.text)) {
      words.push_back(word.substr(field.data() - word.text.data(), field.size()));
    }
  }

  /// A script's default outlives the option parser that may replace it with `$2`.
  void assign(const std::string& name, PlacedText value) {
    if (runs() == Truth::no) return;
    const bool keeps_default = blocks_.size() > 1 && runs() == Truth::maybe && is_unresolved(value.text);
    if (!keeps_default || !variables_.contains(name)) scope_.set(name, std::move(value));
  }

  bool report(const std::vector<PlacedText>& words, const std::vector<std::pair<std::string, PlacedText>>& prefixes) {
    if (!observer_.command) return false;
    ShellScope scope(variables_);
    for (const auto& [name, value] : prefixes) scope.set(name, value);
    return observer_.command(words);
  }

  bool read_redirection() {
    const auto digits = cursor_.rest().find_first_not_of("0123456789");
    if (digits == std::string_view::npos || !contains("<>", cursor_.rest().substr(digits, 1))) return false;
    cursor_.skip(digits);
    const bool here_document = !cursor_.rest().starts_with("<<<") && (cursor_.take("<<-") || cursor_.take("<<"));
    cursor_.skip(cursor_.rest().find_first_not_of("<>&"));
    cursor_.skip_blanks();
    std::string target = cursor_.word(kShellWordEnds).text;
    // `(( 1 << 2 ))` is a shift.
    if (here_document && !is_unresolved(target) && !parse_unsigned(target)) here_ends_.push_back(std::move(target));
    return true;
  }

  void skip_here_documents() {
    for (const auto& end : std::exchange(here_ends_, {})) {
      for (bool ended = false; !ended && !cursor_.rest().empty();) {
        const auto line = cursor_.rest().substr(0, cursor_.rest().find('\n'));
        ended = trim(line) == end;
        cursor_.skip(line.size() + 1);
      }
    }
  }

  ShellVariables& variables_;
  ShellScope scope_;
  ShellCursor cursor_;
  const ShellObserver& observer_;
  std::vector<Block> blocks_{1};
  std::vector<std::string> here_ends_;
  /// Whether the list so far succeeded, the `&&` or `||` that follows it, and whether that lets the next command run.
  Truth status_ = Truth::yes;
  char connector_ = 0;
  Truth chained_ = Truth::yes;
  bool negated_ = false;
  bool expects_pattern_ = false;
};

}  // namespace

void follow_shell(const PlacedText& script, ShellVariables& variables, const ShellObserver& observer) {
  ShellFollower(script, variables, observer).run();
}

}  // namespace abibot
