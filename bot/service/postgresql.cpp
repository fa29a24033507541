#include <array>
#include <map>

#include <fmt/format.h>
#include <libpq-fe.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/service/database.hpp"

namespace abibot {
namespace {

// A client that freezes inside a transaction must not hold up the others, and a commit has to reach the disk even on a
// server that is tuned otherwise.
constexpr const char* kPostgresqlSession = R"(
  SELECT pg_advisory_lock_shared($1), set_config('idle_in_transaction_session_timeout', '10s', false),
         set_config('lock_timeout', '8s', false), set_config('client_min_messages', 'error', false),
         set_config('default_transaction_isolation', 'read committed', false), set_config('jit', 'off', false),
         set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false))";

// The lock's key is "abib" in ASCII. Keys of two numbers never meet the sessions' keys of one.
constexpr const char* kPostgresqlTurn = "SELECT pg_advisory_xact_lock(1633839458, 0)";

/// `host:port/database`, as far as the URL names them.
std::string describe_postgresql(const std::string& url) {
  // libpq's own complaint would quote the URL with its password.
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(PQconninfoParse(url.c_str(), nullptr),
                                                                             PQconninfoFree);
  if (!options || !(url.starts_with("postgresql://") || url.starts_with("postgres://"))) {
    throw Error("the database must be a URL such as postgresql://USER@HOST/NAME", Error::Kind::usage);
  }
  std::map<std::string, std::string> given;
  for (const auto* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr) given[option->keyword] = option->val;
  }
  return fmt::format("postgresql://{}{}{}/{}", given["host"], given["port"].empty() ? "" : ":", given["port"],
                     given["dbname"]);
}

class Postgresql : public Database {
 public:
  explicit Postgresql(std::string url) : url_(std::move(url)), name_(describe_postgresql(url_)) {}

  Instant begin() override {
    if (connection_) {
      try {
        query("BEGIN", {});
      } catch (const Error&) {
        connection_.reset();
      }
    }
    if (!connection_) {
      connect();
      query("BEGIN", {});
    }
    query(kPostgresqlTurn, {});
    const auto now = query("SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint", {});
    return Instant(std::chrono::milliseconds(std::stoll(now.at(0).at(0))));
  }

  std::vector<SqlRow> query(const std::string& sql, const std::vector<SqlValue>& parameters) override {
    std::vector<std::string> texts;
    std::vector<const char*> values;
    texts.reserve(parameters.size());
    values.reserve(parameters.size());
    for (const auto& parameter : parameters) {
      texts.push_back(std::visit([](const auto& value) { return fmt::to_string(value); }, parameter));
      values.push_back(texts.back().c_str());
    }
    const std::unique_ptr<PGresult, decltype(&PQclear)> result(
        PQexecParams(connection_.get(), sql.c_str(), static_cast<int>(values.size()), nullptr, values.data(), nullptr,
                     nullptr, 0),
        PQclear);
    const auto status = PQresultStatus(result.get());
    if (status != PGRES_TUPLES_OK && status != PGRES_COMMAND_OK) throw failure();
    std::vector<SqlRow> rows(PQntuples(result.get()));
    for (int row = 0; row < PQntuples(result.get()); ++row) {
      for (int column = 0; column < PQnfields(result.get()); ++column) {
        rows[row].emplace_back(PQgetvalue(result.get(), row, column));
      }
    }
    return rows;
  }

  std::int64_t session() const override { return session_; }

  bool is_open(std::int64_t session) override {
    return query("SELECT pg_try_advisory_xact_lock($1)", {session}).at(0).at(0) == "f";
  }

  std::string serial_key() const override { return "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"; }
  std::string name() const override { return name_; }

 private:
  Error failure() const {
    const auto lines = split(PQerrorMessage(connection_.get()), '\n');
    return Error(fmt::format("{}: {}", name_, lines.empty() ? "" : lines[0]), Error::Kind::unavailable);
  }

  void connect() {
    // The URL comes last and so overrides these. A dead link is noticed well before a lease runs out.
    const std::array<const char*, 8> keys = {
        "connect_timeout",  "tcp_user_timeout", "keepalives_idle", "keepalives_interval",
        "application_name", "client_encoding",  "dbname"};
    const std::array<const char*, 8> values = {"5", "8000", "4", "2", "abibot", "UTF8", url_.c_str()};
    connection_.reset(PQconnectdbParams(keys.data(), values.data(), 1));
    try {
      if (PQstatus(connection_.get()) != CONNECTION_OK) throw failure();
      PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
      // The server may not yet know that the last connection is gone, and the lock is shared so as not to wait for it.
      query(kPostgresqlSession, {session_});
    } catch (const Error&) {
      connection_.reset();
      throw;
    }
  }

  std::string url_;
  std::string name_;
  std::int64_t session_ = new_session_number();
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, PQfinish};
};

}  // namespace

std::unique_ptr<Database> open_postgresql(const std::string& url) {
  return std::make_unique<Postgresql>(url);
}

}  // namespace abibot
