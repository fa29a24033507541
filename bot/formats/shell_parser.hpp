#pragma once

#include <algorithm>
#include <initializer_list>

#include "bot/formats/shell_syntax.hpp"

namespace abibot {

/// A recursive-descent parser. shell_words.cpp has the words, and shell_syntax.cpp the commands.
class ShellParser {
 public:
  /// The text must outlive the parser. Without `commands`, `$(` and backquotes are plain text.
  ShellParser(const PlacedText& text, bool commands, int depth = 0)
      : source_(text), commands_(commands), depth_(depth) {}

  ShellScript script();
  /// Reads up to the first unquoted character of `ends`.
  ShellWord word(std::string_view ends);
  /// Reads the rest as the text of a here-document.
  ShellWord document();

  std::string_view rest() const { return std::string_view(source_.text).substr(at_); }
  /// Skips spaces, tabs and escaped line breaks.
  void skip_blanks();

 private:
  using Node = std::shared_ptr<const ShellNode>;

  struct OpenDocument {
    std::string end;
    bool quoted = false;
    bool strips_tabs = false;
    std::shared_ptr<ShellWord> text;
  };

  /// Counts one level of nesting while it lives.
  class Level {
   public:
    explicit Level(ShellParser& parser);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --depth_; }

   private:
    int& depth_;
  };

  static constexpr std::string_view kWordEnds = " \t\n;&|()<>";

  Location here() const { return source_.locate(at_); }
  void skip(std::size_t count) { at_ += std::min(count, rest().size()); }
  bool take(std::string_view text);
  [[noreturn]] void fail(const std::string& cause) const;

  void copy(ShellWord& word, std::size_t count, bool quoted);
  void read_escape(ShellWord& word, std::string_view escapable);
  void read_quoted(ShellWord& word, char end);
  void read_c_string(ShellWord& word);
  void read_expansion(ShellWord& word, bool quoted);
  ShellPart read_braces();
  ShellPart read_backquotes();
  /// The text up to the `))` that closes it; nothing, with no text taken, if a single `)` comes first.
  std::optional<PlacedText> read_arithmetic();
  Node read_substitution();

  std::string_view next_word() const;
  bool take_word(std::string_view keyword);
  void expect(std::string_view keyword);
  void skip_lines();
  void read_documents();
  bool at_closer() const;
  Node sequence();
  Node chain();
  Node pipeline();
  Node command();
  bool read_compound(ShellNode& node);
  void read_conditional(ShellNode& node);
  void read_selection(ShellNode& node);
  void read_for(ShellNode& node);
  void read_test(ShellNode& node);
  void read_simple(ShellNode& node);
  Node loop_body();
  Node arithmetic_node(const PlacedText& expression) const;
  bool read_assignment(ShellNode& node);
  bool read_redirection(ShellNode& node);

  const PlacedText& source_;
  bool commands_;
  int depth_;
  std::size_t at_ = 0;
  std::vector<OpenDocument> open_documents_;
};

}  // namespace abibot
