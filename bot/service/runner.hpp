#pragma once

#include "bot/forge/account.hpp"
#include "bot/service/attempt.hpp"
#include "bot/service/job_store.hpp"
#include "bot/service/service.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

/// A job whose own process has died is tried this often at most.
inline constexpr std::int64_t kAttemptsAfterDeath = 3;

/// Does stored jobs on a forge, each in a process of its own, and stores the further jobs that they find. The arguments
/// must outlive the result.
JobRunner forge_runner(const ForgeAccount& account, const ServiceOptions& options, JobStore& store);

/// What such a process does: one attempt, with `settings` narrowed to the job's repository.
[[noreturn]] void serve_one_job(const Settings& settings);

}  // namespace abibot
