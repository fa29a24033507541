#pragma once

#include <string>

#include "bot/forge/event.hpp"
#include "bot/jobs/job.hpp"

namespace abibot {

/// If a push moved native pins or changed the configuration, hands each open pull request into that branch which moves
/// some to `Job::review_later`: two changes that are sound alone can break together. Returns a few words on that.
std::string follow_push(const Job& job, const Event& push);

}  // namespace abibot
