#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bot/pins/shell_word.hpp"

namespace abibot {

struct PipCommand {
  /// The words after `install`.
  std::vector<PlacedText> arguments;
  /// What the environment's `PIP_*` or `UV_*` variables set.
  IndexOptions index;
};

/// Recognises `pip install`, `python -m pip install`, `uv pip install` and `uv pip sync`, by any path and behind
/// `sudo`, `env` and the like.
std::optional<PipCommand> as_pip_command(const std::vector<PlacedText>& words, const ShellVariables& variables);

/// The Python that a command installs for or makes an environment with, such as `3.12`; empty if it does not say.
std::string python_of_command(const std::vector<PlacedText>& words);

}  // namespace abibot
