#include "tests/service/stores.hpp"

#include <thread>

#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

class PostgresqlServer {
 public:
  PostgresqlServer() { must_run(command("start")); }
  ~PostgresqlServer() { shell(command("stop")); }

  /// The URL of an empty schema, which is much quicker to make than a database.
  std::string create_schema() {
    const auto url = "postgresql://abibot@/postgres?host=" + folder_.path().string();
    const auto name = "test" + std::to_string(++count_);
    const auto database = open_postgresql(url);
    database->begin();
    database->query("CREATE SCHEMA " + name, {});
    database->query("COMMIT", {});
    return url + "&options=-csearch_path%3D" + name;
  }

 private:
  std::string command(const std::string& verb) const {
    return shell_join({project_file("tests/service/postgresql.sh"), verb, folder_.path()});
  }

  TemporaryFolder folder_;
  int count_ = 0;
};

class ControlledDatabase : public Database {
 public:
  ControlledDatabase(std::unique_ptr<Database> real, const std::atomic<Instant>& now, const std::atomic<bool>& outage)
      : real_(std::move(real)), now_(now), outage_(outage) {}

  Instant begin() override {
    if (outage_) throw Error("the database is down", Error::Kind::unavailable);
    real_->begin();
    return now_;
  }
  std::vector<SqlRow> query(const std::string& sql, const std::vector<SqlValue>& parameters) override {
    return real_->query(sql, parameters);
  }
  std::int64_t session() const override { return real_->session(); }
  bool is_open(std::int64_t session) override { return real_->is_open(session); }
  std::string serial_key() const override { return real_->serial_key(); }
  std::string name() const override { return "the store"; }

 private:
  std::unique_ptr<Database> real_;
  const std::atomic<Instant>& now_;
  const std::atomic<bool>& outage_;
};

}  // namespace

StoreTest::StoreTest() {
  if (GetParam() != "postgresql") return;
  static PostgresqlServer server;
  url_ = server.create_schema();
}

std::unique_ptr<Database> StoreTest::connect() {
  auto real = url_.empty() ? open_sqlite(folder_.path() / "jobs.sqlite") : open_postgresql(url_);
  return std::make_unique<ControlledDatabase>(std::move(real), now_, outage_);
}

QueuedJob push_job(const std::string& delivery, const std::string& lane, const std::string& revision) {
  return {delivery, lane.substr(0, lane.find('#')), lane, "review", revision, "{}", true};
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

}  // namespace abibot
