#include <map>

#include <fcntl.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include "analyzers/base/system/files.hpp"
#include "bot/service/database.hpp"

namespace abibot {
namespace {

constexpr int kSqliteBusyMilliseconds = 8000;

struct SqliteCloser {
  void operator()(sqlite3* connection) const { sqlite3_close(connection); }
  void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
};

/// A session holds a lock on the byte of a side file whose offset is its number.
struct flock session_byte(std::int64_t session) {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = session, .l_len = 1};
}

class Sqlite : public Database {
 public:
  explicit Sqlite(std::filesystem::path file) : file_(std::move(file)) {
    // Two connections that turn WAL on at once fail instead of waiting.
    const FileLock opening(file_.string() + "-sessions");
    sessions_ = Descriptor(open((file_.string() + "-sessions").c_str(), O_RDWR | O_CLOEXEC));
    auto byte = session_byte(session_);
    if (fcntl(sessions_.get(), F_OFD_SETLK, &byte) != 0) throw system_error("cannot lock " + file_.string());

    sqlite3* connection = nullptr;
    const int status = sqlite3_open(file_.c_str(), &connection);
    connection_.reset(connection);
    check(status);
    sqlite3_busy_timeout(connection, kSqliteBusyMilliseconds);
    check(sqlite3_exec(connection, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL", nullptr, nullptr, nullptr));
  }

  Instant begin() override {
    query("BEGIN IMMEDIATE", {});
    return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  }

  std::vector<SqlRow> query(const std::string& sql, const std::vector<SqlValue>& parameters) override {
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> statement(prepared(sql), sqlite3_reset);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const int index = sqlite3_bind_parameter_index(statement.get(), fmt::format("${}", i + 1).c_str());
      const auto* text = std::get_if<std::string>(&parameters[i]);
      check(text != nullptr ? sqlite3_bind_text(statement.get(), index, text->c_str(), -1, SQLITE_STATIC)
                            : sqlite3_bind_int64(statement.get(), index, std::get<std::int64_t>(parameters[i])));
    }
    std::vector<SqlRow> rows;
    int status = 0;
    while ((status = sqlite3_step(statement.get())) == SQLITE_ROW) {
      auto& row = rows.emplace_back();
      for (int column = 0; column < sqlite3_column_count(statement.get()); ++column) {
        const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement.get(), column));
        row.emplace_back(text != nullptr ? text : "");
      }
    }
    check(status);
    return rows;
  }

  std::int64_t session() const override { return session_; }

  bool is_open(std::int64_t session) override {
    auto byte = session_byte(session);
    return fcntl(sessions_.get(), F_OFD_GETLK, &byte) != 0 || byte.l_type != F_UNLCK;
  }

  std::string serial_key() const override { return "INTEGER PRIMARY KEY AUTOINCREMENT"; }
  std::string name() const override { return file_; }

 private:
  void check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_DONE) return;
    throw Error(fmt::format("{}: {}", file_.string(), sqlite3_errmsg(connection_.get())), Error::Kind::unavailable);
  }

  sqlite3_stmt* prepared(const std::string& sql) {
    auto& statement = statements_[sql];
    if (!statement) {
      sqlite3_stmt* made = nullptr;
      check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &made, nullptr));
      statement.reset(made);
    }
    return statement.get();
  }

  std::filesystem::path file_;
  std::int64_t session_ = new_session_number();
  Descriptor sessions_;
  std::unique_ptr<sqlite3, SqliteCloser> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, SqliteCloser>> statements_;
};

}  // namespace

std::unique_ptr<Database> open_sqlite(const std::filesystem::path& file) {
  return std::make_unique<Sqlite>(file);
}

}  // namespace abibot
