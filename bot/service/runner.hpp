#pragma once

#include "bot/forge/account.hpp"
#include "bot/service/attempt.hpp"
#include "bot/service/job_store.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

/// Does stored jobs on a forge, each with `settings` narrowed to its repository. The arguments must outlive the result.
JobRunner forge_runner(const ForgeAccount& account, const Settings& settings, JobStore& store);

}  // namespace abibot
