#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "bot/forge/event.hpp"
#include "bot/service/listener.hpp"
#include "bot/service/queued_job.hpp"

// What a webhook request says.

namespace abibot {

/// Why the request's signature does not show that its sender knows `secret`; nothing if it does.
std::optional<std::string> signature_problem(const WebRequest& request, std::string_view secret);

/// The sender's id for the delivery, which stays the same when it is repeated. Without a usable one, a digest.
std::string delivery_id(const WebRequest& request);

QueuedJob job_of_event(const Event& event, std::string delivery);

/// The job that a delivery calls for, if any. Throws Error if it is malformed.
std::optional<QueuedJob> job_of_delivery(const WebRequest& request);

}  // namespace abibot
