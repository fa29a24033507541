#pragma once

#include "bot/service/database.hpp"

namespace abibot {

inline constexpr int kSchemaVersion = 2;

/// Brings the job store's tables up to `version`, inside the caller's transaction.
/// Throws a usage Error if they are already newer.
void migrate(Database& database, int version = kSchemaVersion);

}  // namespace abibot
