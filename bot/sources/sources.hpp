#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "bot/config/config.hpp"
#include "bot/sources/cache.hpp"
#include "bot/sources/http.hpp"
#include "bot/sources/parsers.hpp"

namespace abibot {

/// What the operator decides, as opposed to a repository.
struct Settings {
  /// The operator's configuration; empty if there is none.
  std::filesystem::path config_file;
  /// Empty means the user's cache folder.
  std::filesystem::path cache_dir;
  bool offline = false;
  /// Hosts beside the configuration's: the forge's, and those in a command's arguments.
  std::vector<std::string> hosts;
  /// The further public hosts that the user or a maintainer agrees to. Null means none.
  HostTest consent;
  /// Logins beside the configuration's, such as the forge's token for git pins.
  std::vector<Login> logins;
  /// `owner/name`, set by the service. Reviews of one repository then see neither the cache entries nor the
  /// credentials of another, nor any that belong to the service's own user.
  std::string repository;
  std::stop_token stop;
  Progress progress;
};

/// Everything that a source needs to get an artifact.
struct Sources {
  Sources(Settings given_settings, Config given_config);

  Settings settings;
  Config config;
  Http http;
  Cache cache;
  Parsers parsers;
};

}  // namespace abibot
