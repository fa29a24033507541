#pragma once

#include <filesystem>
#include <string>

#include "bot/config/config.hpp"
#include "bot/config/data_node.hpp"

namespace abibot {

/// One file of the configuration.
struct ConfigLayer {
  std::string file;
  /// It may name local paths, hosts, credentials and the cache's size, and the hosts of its URLs become allowed.
  bool trusted = false;
  /// Where its relative paths start.
  std::filesystem::path folder;
};

/// Sets what the document holds, and leaves the rest. Lists are replaced, except that waivers, hosts and credentials
/// add up. Throws LineError.
void apply_layer(Config& config, const DataNode& document, const ConfigLayer& layer);

}  // namespace abibot
