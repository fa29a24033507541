#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace abibot {

using Instant = std::chrono::sys_time<std::chrono::milliseconds>;

using SqlValue = std::variant<std::int64_t, std::string>;
/// Each column as text. NULL is empty.
using SqlRow = std::vector<std::string>;

/// One connection, for one thread at a time. It hides the little in which SQLite and PostgreSQL differ, so that the
/// job store's SQL is written once. Every failure is an Error that names the database.
class Database {
 public:
  virtual ~Database() = default;

  /// Starts a transaction that excludes every other one, and returns the time by the clock that all users share.
  /// A commit is on disk when it returns.
  virtual Instant begin() = 0;
  /// Runs one statement. Its parameters are `$1`, `$2` and so on.
  virtual std::vector<SqlRow> query(const std::string& sql, const std::vector<SqlValue>& parameters) = 0;

  /// A positive number for this connection that no other has.
  virtual std::int64_t session() const = 0;
  /// Whether another session is still open. The system itself ends one when its process dies.
  virtual bool is_open(std::int64_t session) = 0;

  /// The type of a primary key that counts up and never gives a number twice.
  virtual std::string serial_key() const = 0;
  /// For messages. Holds no password.
  virtual std::string name() const = 0;
};

/// Creates the file if there is none. It has to be on a local file system.
std::unique_ptr<Database> open_sqlite(const std::filesystem::path& file);
/// Connects on first use, and again whenever the connection is lost. Throws a usage Error for a malformed URL.
std::unique_ptr<Database> open_postgresql(const std::string& url);

/// A random value for Database::session.
std::int64_t new_session_number();

}  // namespace abibot
