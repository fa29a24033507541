#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/report.hpp"
#include "bot/render/render.hpp"
#include "bot/sources/sources.hpp"

// A command is a file `commands/NAME.cpp` that defines `Command NAME_command()`. The parser, the help, the shell
// completion and the man page are all drawn from these values.

namespace abibot {

struct Option {
  /// `--repo`, `-I`, or a positional argument such as `OLD`.
  std::string name;
  /// The value's placeholder, such as `DIR`. Empty for a flag or a positional argument.
  std::string value;
  std::string help;
  bool required = false;
  bool repeated = false;
  /// The value may be left out; it is then empty.
  bool value_optional = false;
  std::vector<std::string> choices;

  bool positional() const { return !name.starts_with('-'); }
};

/// What the user gave, by Option::name.
struct Arguments {
  std::map<std::string, std::vector<std::string>, std::less<>> given;

  bool has(std::string_view name) const { return given.contains(name); }
  std::string value(std::string_view name, std::string_view otherwise = {}) const;
  std::vector<std::string> values(std::string_view name) const;

  Format format() const;
  RenderOptions render_options() const;
  Settings settings() const;
  /// For work outside a repository, where the user names every source. The hosts in the arguments count as listed.
  Sources sources() const;
};

enum class Exit { ok = 0, failed = 1, usage = 2, incomplete = 3 };

struct Command {
  std::string name;
  std::string summary;
  /// Beside `--format`, `--config`, `--cache-dir` and `--offline`.
  std::vector<Option> options;
  /// The values of `--format`; empty if the command has no result.
  std::vector<std::string> formats = {"text", "markdown", "json", "sarif"};
  /// An Error that it throws is printed. The status is then 3 if a source was unavailable, else 2.
  std::function<Exit(const Arguments&)> run;
};

/// Every command, with the common options added.
std::vector<Command> all_commands();

/// Writes to standard output without secrets, or throws. Nothing is written there in any other way.
void print(std::string_view text);
/// The same for standard error, whose failure is ignored.
void print_error(std::string_view text);
Exit exit_status(const Report& report);
/// Prints the report in the chosen format, and gives its exit status.
Exit print_report(const Arguments& arguments, const Report& report);

}  // namespace abibot
