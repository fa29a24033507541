#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "bot/pins/placed_text.hpp"
#include "bot/pins/reader.hpp"

namespace abibot {

using ShellVariables = std::map<std::string, PlacedText, std::less<>>;

inline constexpr std::size_t kLongestExpansion = std::size_t{1} << 20;
inline constexpr int kDeepestShellNesting = 64;

struct ShellWord : PlacedText {
  /// Some of it was in quotes, so it is one argument whatever it holds.
  bool quoted = false;
};

/// Reads words as a POSIX shell and a Dockerfile do: it removes quotes and expands variables. What cannot be known
/// without running something, such as `$1` or `$(date)`, keeps a `$`, so that `is_unresolved` holds for the word.
class ShellCursor {
 public:
  /// Both must outlive the cursor. The variables may change between words.
  ShellCursor(const PlacedText& source, const ShellVariables& variables) : source_(source), variables_(variables) {}

  std::string_view rest() const { return std::string_view(source_.text).substr(at_); }
  void skip(std::size_t count);
  /// Skips the text if it comes next.
  bool take(std::string_view text);
  /// Skips spaces, tabs and escaped line breaks.
  void skip_blanks();

  /// Reads up to the first unquoted character of `ends`. Throws Error past a limit.
  ShellWord word(std::string_view ends);
  /// What `${NAME:=value}` has assigned since the last call.
  ShellVariables take_defaults() { return std::exchange(defaults_, {}); }

 private:
  void copy(PlacedText& word, std::size_t count);
  void read_escape(PlacedText& word, bool in_quotes);
  void read_double_quoted(PlacedText& word);
  void read_expansion(PlacedText& word);
  std::optional<PlacedText> read_braces();
  void skip_substitution();
  std::string_view read_name();

  const PlacedText& source_;
  const ShellVariables& variables_;
  ShellVariables defaults_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

/// The length of the variable name that the text starts with.
std::size_t shell_name_length(std::string_view text);

/// `variable_pin` for an expanded value. One that is put together from pieces has no column, as no edit could move it.
std::optional<Pin> variable_pin(std::string_view name, const PlacedText& value, const Config& config);

/// Lines of a file as one text, with LF between them.
PlacedText placed_lines(const PinFile& file);

}  // namespace abibot
