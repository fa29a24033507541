#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <string>

#include "bot/forge/account.hpp"
#include "bot/service/attempt.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

struct ServiceOptions {
  /// `HOST:PORT`.
  std::string listen;
  /// Holds the SQLite store.
  std::filesystem::path state;
  /// A PostgreSQL URL, to use in place of SQLite.
  std::string database;
  std::string webhook_secret;
  ForgeOptions forge;
  Settings settings;
  /// With none, the process only receives.
  std::size_t workers = 4;
  AttemptLimits limits;
  /// How long running jobs may go on after the signal to stop.
  std::chrono::seconds drain{25};
};

/// Receives and works until SIGTERM or SIGINT. Call it before the process starts any thread.
/// Throws Error only if it cannot start.
void serve(const ServiceOptions& options);

}  // namespace abibot
