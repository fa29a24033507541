#include "bot/service/schema.hpp"

#include <array>
#include <string_view>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

// Step N leads from version N - 1 to N. Add steps, and never edit one that has been released.
// Times are milliseconds since 1970.
constexpr std::array<std::string_view, kSchemaVersion> kMigrations = {
    R"(
  CREATE TABLE deliveries (id TEXT PRIMARY KEY, received_at BIGINT NOT NULL);
  CREATE INDEX deliveries_by_age ON deliveries (received_at);
  CREATE TABLE repositories (name TEXT PRIMARY KEY, last_turn BIGINT NOT NULL DEFAULT 0);
  CREATE TABLE jobs (
    id SERIAL_KEY, delivery TEXT NOT NULL, repository TEXT NOT NULL, lane TEXT NOT NULL, kind TEXT NOT NULL,
    revision TEXT NOT NULL, payload TEXT NOT NULL, run_at BIGINT NOT NULL,
    failures BIGINT NOT NULL DEFAULT 0, crashes BIGINT NOT NULL DEFAULT 0, superseded BIGINT NOT NULL DEFAULT 0);
  CREATE INDEX jobs_by_repository ON jobs (repository, id);
  CREATE INDEX jobs_by_lane ON jobs (lane, kind);
  CREATE TABLE leases (
    lane TEXT PRIMARY KEY, job BIGINT NOT NULL UNIQUE, repository TEXT NOT NULL, session BIGINT NOT NULL,
    renewed_at BIGINT NOT NULL))",
    R"(
  ALTER TABLE repositories ADD COLUMN schedule TEXT NOT NULL DEFAULT '';
  ALTER TABLE repositories ADD COLUMN due_at BIGINT NOT NULL DEFAULT 0;
  ALTER TABLE repositories ADD COLUMN reread_at BIGINT NOT NULL DEFAULT 0)",
};

}  // namespace

void migrate(Database& database, int version) {
  database.query("CREATE TABLE IF NOT EXISTS schema_versions (version BIGINT PRIMARY KEY)", {});
  const int found = std::stoi(database.query("SELECT COALESCE(MAX(version), 0) FROM schema_versions", {})[0][0]);
  if (found > version) {
    throw Error(fmt::format("{} has schema version {}, and this abibot knows only up to {}: upgrade abibot",
                            database.name(), found, version),
                Error::Kind::usage);
  }
  for (int step = found; step < version; ++step) {
    for (const auto statement : split(kMigrations.at(step), ';')) {
      database.query(replace_all(statement, "SERIAL_KEY", database.serial_key()), {});
    }
    database.query("INSERT INTO schema_versions VALUES ($1)", {step + 1});
  }
}

}  // namespace abibot
