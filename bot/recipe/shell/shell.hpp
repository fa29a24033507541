#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bot/formats/shell_syntax.hpp"
#include "bot/recipe/shell/command.hpp"
#include "bot/recipe/shell/disk.hpp"

// An interpreter of shell scripts over known values. It runs no program: it knows the shell's own commands and a few
// text and file tools, and shows every other command to its user.
//
// Where all values are known it does what bash does. Otherwise:
// - What an unknown program prints is an unknown value. The program is taken to succeed, as it must in a build that
//   works, unless `if`, `while` or `||` asks whether it did. For the same reason `set -e` ends nothing.
// - Each branch of a test that cannot be decided is followed, as uncertain. A variable on which they differ becomes
//   unknown, and an `exit` in one of them leaves the other.
// - A variable that nothing sets is unknown in a word, and counts as empty in tests and for `${NAME:-default}`.

namespace abibot {

inline constexpr std::size_t kLongestExpansion = std::size_t{1} << 20;
inline constexpr int kLoopTurnLimit = 1000;
/// Of scripts and functions that call each other.
inline constexpr int kCallDepthLimit = 32;
inline constexpr std::int64_t kShellCommandLimit = 100'000;

struct ShellVariable {
  /// One for a plain variable, and none for one that is known to be unset.
  std::vector<PlacedText> values;
  bool exported = false;
  /// Set for an associative array: the key of each value.
  std::optional<std::vector<std::string>> keys;
};

using ShellVariables = std::map<std::string, ShellVariable, std::less<>>;

/// What a subshell copies.
struct ShellState {
  ShellVariables variables;
  std::string folder = "/";
  /// From `$0` on.
  std::vector<PlacedText> arguments{1};
  /// `set --` has replaced them, which outlasts a sourced script that was given its own.
  bool arguments_set = false;
  std::map<std::string, std::shared_ptr<const ShellNode>, std::less<>> functions;
};

class Shell;

struct ShellHooks {
  /// Sees each simple command but the calls of functions, and again what `sudo`, `env` and the like start. Gives
  /// nothing for one that it leaves to the shell.
  std::function<std::optional<ShellResult>(Shell&, const ShellCommand&)> command;
  /// Sees the commands that neither `command` nor the shell knows, and the scripts that cannot be read.
  std::function<void(Shell&, const ShellCommand&)> unknown;
  std::function<void(std::string_view name, const PlacedText& value)> assigned;
};

class Shell {
 public:
  /// The disk must outlive it.
  Shell(Disk& disk, ShellHooks hooks) : disk_(disk), hooks_(std::move(hooks)) {}

  ShellState state;
  /// What `uname -m` prints.
  std::string platform = "x86_64";
  /// `state` has all variables, so one that it lacks is unset.
  bool knows_all_variables = false;
  /// The work that is left, in hundredths of a command.
  std::int64_t budget = kShellCommandLimit * 100;

  /// Each gives the script's status, and throws Error if it is malformed or past a limit. `output` gets what it prints.
  Truth run(const PlacedText& script, PlacedText* output = nullptr);
  /// Makes each assignment of a script in the order in which they are written, whether or not it would be reached.
  void make_assignments(const PlacedText& script);
  /// For a hook: runs the words as a command in place of the one that it was shown.
  Truth call(std::vector<PlacedText> words);

  /// Sets and exports.
  void set(const std::string& name, PlacedText value);
  PlacedText value(std::string_view name) const;
  std::string absolute(std::string_view path) const { return absolute_path(state.folder, path); }
  Disk& disk() const { return disk_; }
  /// One text, as in an assignment: it is neither split nor matched against files.
  PlacedText expand(const ShellWord& word);

 private:
  enum class Flow : std::uint8_t { next, break_loop, continue_loop, leave_function, exit };
  /// What becomes of a command's status: nothing, the build's own, the choice of `||`, or that of `if` or `while`.
  enum class Use : std::uint8_t { ignored, required, alternative, condition };
  using Words = std::span<const PlacedText>;
  /// The values that `local` or a command's own assignments hide.
  using Hidden = std::map<std::string, std::optional<ShellVariable>>;

  // shell.cpp
  void spend(std::size_t hundredths);
  void print(const PlacedText& text);
  Truth run_text(const PlacedText& script, Use use);
  Truth execute(const ShellNode& node, Use use);
  Truth execute_plain(const ShellNode& node, Use use);
  Truth run_chain(const ShellNode& node, Use use);
  Truth run_pipeline(const ShellNode& node, Use use);
  Truth in_subshell(const std::function<Truth()>& body);
  PlacedText capture(const std::function<void()>& body);
  void make_assignments(const ShellNode& node);

  // branches.cpp
  Truth branch(Truth condition, const std::function<Truth()>& taken, const std::function<Truth()>& otherwise);
  Truth run_conditional(const ShellNode& node, std::size_t first, Use use);
  Truth run_selection(const ShellNode& node, const PlacedText& subject, std::size_t first, Use use);
  Truth run_for(const ShellNode& node);
  Truth run_while(const ShellNode& node);
  bool loop_goes_on(int turn);
  Truth run_test(const ShellNode& node);

  // expansion.cpp
  std::vector<PlacedText> fields(const std::vector<ShellWord>& words);
  std::string pattern(const ShellWord& word, std::string_view special = "*?[]\\");
  std::vector<PlacedText> values_of(const ShellPart& part);
  std::vector<PlacedText> parameter(const ShellPart& part);
  std::optional<std::vector<PlacedText>> look_up(const ShellPart& part);
  PlacedText edited(const ShellPart& part, const PlacedText& value);
  std::optional<std::int64_t> calculate(const ShellWord& expression);

  // calls.cpp
  Truth run_simple(const ShellNode& node, Use use);
  void assign(const ShellAssignment& assignment);
  void assign(const std::string& name, PlacedText value);
  void hide(Hidden& hidden, const std::string& name);
  void restore(const Hidden& hidden);
  Truth dispatch(std::vector<PlacedText> words, Use use);
  Truth call_function(const ShellNode& body, std::vector<PlacedText> words, Use use);
  std::optional<Truth> run_launcher(const ShellCommand& command, Use use);
  Truth run_shell(const ShellCommand& command, Use use);
  Truth run_script(const std::optional<PlacedText>& text, ShellCommand command, bool sourced, Use use);
  std::optional<PlacedText> find_script(const std::string& name) const;
  Truth run_unknown(const ShellCommand& command);
  Truth finish(const ShellCommand& command, const ShellResult& result);

  // builtins.cpp
  std::optional<Truth> run_builtin(Words words);
  Truth declare(const ShellNode& node, Words words);
  Truth read_line(Words words);
  Truth next_option(Words words);

  Disk& disk_;
  ShellHooks hooks_;
  Flow flow_ = Flow::next;
  Truth status_ = Truth::yes;
  Location location_;
  /// The number of undecided branches around the current command, of calls, and of commands of any kind.
  int doubt_ = 0;
  int depth_ = 0;
  int nesting_ = 0;
  /// An undecided branch has left the innermost loop, so that its later turns are not followed.
  bool perhaps_left_ = false;
  /// `set -a` is in force.
  bool exports_all_ = false;
  std::optional<PlacedText> input_;
  /// Null if nothing reads what is printed.
  PlacedText* output_ = nullptr;
  std::vector<Hidden> locals_;
  std::vector<PlacedText> sources_;
  std::size_t pipes_ = 0;
};

}  // namespace abibot
