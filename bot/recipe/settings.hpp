#pragma once

#include <string>
#include <vector>

#include "bot/recipe/stage.hpp"

namespace abibot {

/// All that is in force for one command of pip or uv.
struct InstallerSettings {
  Installer installer = Installer::pip;
  /// From configuration files, variables and flags, in that order, without those that a later one replaces.
  std::vector<InstallerOption> options;
  /// The constraints and overrides that uv's configuration lists.
  std::vector<Pin> pins;
};

InstallerSettings pip_settings(const Invocation& call, const std::vector<InstallerOption>& flags);
/// `folder` is where uv starts to look for its configuration. With `pip`, that has the table for `uv pip` too.
InstallerSettings uv_settings(const Invocation& call, const std::vector<InstallerOption>& flags,
                              const std::string& folder, bool pip);

/// The file that `pip config set` writes.
std::string pip_config_file(const Invocation& call, const std::vector<InstallerOption>& flags);

/// An address that is not known in full has a `$`.
IndexOptions index_options(Installer installer, const std::vector<InstallerOption>& options);

}  // namespace abibot
