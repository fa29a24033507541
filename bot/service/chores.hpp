#pragma once

#include <functional>
#include <thread>
#include <vector>

#include "bot/forge/account.hpp"
#include "bot/service/job_store.hpp"
#include "bot/service/log.hpp"

namespace abibot {

/// Starts the threads that work by the clock, until they are destroyed. They enqueue what the schedule has due and
/// call `on_stored`, learn of the App's repositories and missed deliveries, and prune the store. Any number of
/// processes may do so at once.
std::vector<std::jthread> start_chores(const ForgeAccount& account, JobStore& store, const Log& log,
                                       const std::function<void()>& on_stored);

}  // namespace abibot
