#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bot/formats/placed_text.hpp"
#include "bot/formats/reader.hpp"

// The syntax of bash, as far as build scripts use it.

namespace abibot {

inline constexpr int kDeepestShellNesting = 64;

struct ShellNode;
struct ShellPart;
using ShellWord = std::vector<ShellPart>;

struct ShellPart {
  enum class Kind : std::uint8_t { text, variable, command, process, arithmetic };

  Kind kind = Kind::text;
  bool quoted = false;
  /// The text, or the variable's name.
  PlacedText text;
  /// Of `${NAME…}`: the operator as written, such as `:-`, `##` or `:`; or `length`, `keys` or `indirect`.
  std::string operation;
  /// The words after the operator, or an arithmetic expression.
  std::vector<ShellWord> operands;
  /// What stands between the brackets of `${NAME[…]}`.
  ShellWord subscript;
  /// The commands of `$(…)` and `<(…)`.
  std::shared_ptr<const ShellNode> script;
};

struct ShellAssignment {
  std::string name;
  bool appends = false;
  /// `NAME=(…)` has any number of values, and the other forms one.
  bool array = false;
  std::vector<ShellWord> values;
  /// Of `NAME[…]=value`.
  ShellWord subscript;
};

struct ShellRedirection {
  int descriptor = 1;
  /// `>`, `>>`, `>&`, `<`, `<<` or `<<<`.
  std::string operation;
  /// The file, or the text of a here-document. That follows on later lines, so the parser keeps a share in it.
  std::shared_ptr<ShellWord> target;
};

struct ShellNode {
  enum class Kind : std::uint8_t {
    simple,       ///< `assignments` and `words`. After `export` and its relatives, the assignments are their operands.
    sequence,     ///< Each child in turn.
    chain,        ///< Children joined by `&&` and `||`.
    pipeline,     ///< Children joined by `|`.
    negation,     ///< `! child`.
    subshell,     ///< `( child )`.
    conditional,  ///< Conditions and their branches in turn, and perhaps a last child for `else`.
    selection,    ///< `case words[0]`, with an `arm` for each child.
    arm,          ///< The patterns in `words`, and the commands in its child.
    for_loop,     ///< `for name in words`.
    while_loop,   ///< A condition and a body, and for `for ((…))` a third child that follows each turn.
    function,     ///< Defines `name` as its child.
    test,         ///< `[[ words ]]`.
    arithmetic,   ///< `(( words[0] ))`.
  };

  Kind kind = Kind::sequence;
  Location location;
  std::string name;
  /// In a chain: `||` stands before it, not `&&`.
  bool on_failure = false;
  std::vector<ShellAssignment> assignments;
  std::vector<ShellWord> words;
  std::vector<ShellRedirection> redirections;
  std::vector<std::shared_ptr<const ShellNode>> children;
};

struct ShellScript {
  /// The commands before the first fault, which a shell runs before it sees that.
  ShellNode commands;
  std::optional<Problem> fault;
};

/// An empty command between two operators is allowed, since a template leaves those. Throws Error past a limit.
ShellScript parse_shell(const PlacedText& text);

/// The words of a Dockerfile's instruction, which has quotes and variables but no commands or operators. With `whole`,
/// blanks do not end a word. Throws Error.
std::vector<ShellWord> parse_docker_words(const PlacedText& text, bool whole = false);
/// Text in which only variables are expanded, as in a here-document of COPY.
ShellWord parse_docker_text(const PlacedText& text);

/// The length of the variable name that the text starts with.
std::size_t shell_name_length(std::string_view text);
/// The text of a word that has no quotes and no expansions; else empty.
std::string_view literal_text(const ShellWord& word);

}  // namespace abibot
