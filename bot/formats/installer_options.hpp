#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bot/formats/placed_text.hpp"

// pip and uv take each setting from a flag, a variable or a configuration file. All three are read into one form.

namespace abibot {

struct InstallerOption {
  /// In the order in which pip lets one overrule another.
  enum class Origin : std::uint8_t { configuration, variable, command, requirements };

  /// The long flag, in one spelling where there are several: `--index-url` also for `-i` and `--default-index`.
  std::string name;
  /// Empty for a flag.
  PlacedText value;
  Origin origin = Origin::command;
};

struct InstallerArguments {
  std::vector<InstallerOption> options;
  std::vector<PlacedText> operands;
  /// The first option that a requirements file may not hold or that lacks its value, as a cause.
  std::string fault;
};

/// With `until_operand`, all that follows the first operand is operands too, as for `uv run`.
InstallerArguments parse_installer_arguments(std::span<const PlacedText> words, bool until_operand = false);

/// What a variable or a key of a configuration file sets, given its name as `index-url` or `INDEX_URL`. A list gives
/// one option for each of its words, and a flag that is turned off gives none.
std::vector<InstallerOption> options_of_setting(std::string_view key, const PlacedText& value,
                                                InstallerOption::Origin origin);

/// The `[global]` and `[install]` sections of a pip.conf.
std::vector<InstallerOption> read_pip_conf(const PlacedText& text);

/// The values of the options of that name, in order.
std::vector<PlacedText> option_values(const std::vector<InstallerOption>& options, std::string_view name);
bool has_option(const std::vector<InstallerOption>& options, std::string_view name);
/// The last value; empty if there is none.
std::string option_text(const std::vector<InstallerOption>& options, std::string_view name);

}  // namespace abibot
