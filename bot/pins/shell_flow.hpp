#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "bot/pins/shell_word.hpp"

namespace abibot {

struct ShellObserver {
  /// Told of each `NAME=value`, even in a branch that is not taken.
  std::function<void(std::string_view name, const PlacedText& value)> assigned;
  /// Gets each simple command that may run, while the variables are those that it sees. Returns true for one that is
  /// taken to succeed, so that what follows `||` does not run.
  std::function<bool(const std::vector<PlacedText>& words)> command;
};

/// Follows a shell script from top to bottom without running anything. A branch of `if`, `case`, `&&` or `||` is left
/// out when its test compares known values and fails; any other may run. Malformed shell is read as far as it goes.
/// The script's assignments are undone at its end.
void follow_shell(const PlacedText& script, ShellVariables& variables, const ShellObserver& observer);

}  // namespace abibot
