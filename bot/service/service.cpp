#include "bot/service/service.hpp"

#include <csignal>
#include <ctime>

#include <fmt/format.h>
#include <sys/prctl.h>

#include "analyzers/base/system/files.hpp"
#include "bot/config/config.hpp"
#include "bot/service/chores.hpp"
#include "bot/service/receiver.hpp"
#include "bot/service/runner.hpp"
#include "bot/service/workers.hpp"

namespace abibot {
namespace {

/// Returns the signals that stop the service. They are blocked, here and in every later thread and child, so that one
/// sent to the whole process group does not kill a parser whose job is allowed to finish.
sigset_t prepare_process() {
  // `main` only tries this. The service, whose secrets outlive a run, does not start without it.
  if (prctl(PR_SET_DUMPABLE, 0) != 0) throw system_error("cannot hide the process's secrets");
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

void create_state_folder(const std::filesystem::path& folder) {
  std::error_code failure;
  if (std::filesystem::create_directories(folder, failure)) {
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, failure);
  }
  if (failure) {
    throw Error(fmt::format("cannot create the state folder {}: {}", folder.string(), failure.message()),
                Error::Kind::usage);
  }
}

/// Returns when no job is running, when time is up, or on a second signal.
void await_drain(const Workers& workers, std::chrono::seconds limit, const sigset_t& signals) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  const timespec pause{.tv_nsec = 50'000'000};
  while (!workers.drained() && std::chrono::steady_clock::now() < deadline) {
    if (sigtimedwait(&signals, nullptr, &pause) > 0) return;
  }
}

}  // namespace

void serve(const ServiceOptions& options) {
  const auto signals = prepare_process();
  // A mistake in the operator's file stops the start, instead of failing every job.
  load_config(std::nullopt, options.settings.config_file);
  const ForgeAccount account(options.forge);
  const Log log([&](std::string text) { return account.conceal(std::move(text)); });

  create_state_folder(options.state);
  auto database =
      options.database.empty() ? open_sqlite(options.state / "jobs.sqlite") : open_postgresql(options.database);
  const auto store_name = database->name();
  JobStore store(std::move(database));
  // The operator's file can set schedules, and may have changed.
  store.expire_schedules();

  Metrics metrics;
  {
    Workers workers(options.workers, options.limits, forge_runner(account, options, store), store, log, metrics);
    const auto wake = [&] { workers.wake(); };
    Receiver receiver(options.listen, options.webhook_secret, store, log, metrics, wake);
    log.write(Log::Level::info, "listening",
              {{"address", options.listen},
               {"store", store_name},
               {"forge", account.options().api_url},
               {"workers", static_cast<std::int64_t>(options.workers)}});
    const auto chores = start_chores(account, store, log, wake);

    int signal = 0;
    sigwait(&signals, &signal);
    receiver.begin_drain();
    workers.begin_drain();
    log.write(Log::Level::info, "draining");
    await_drain(workers, options.drain, signals);
  }
  log.write(Log::Level::info, "stopped");
}

}  // namespace abibot
