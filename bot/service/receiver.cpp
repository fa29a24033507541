#include "bot/service/receiver.hpp"

#include <chrono>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/service/delivery.hpp"

namespace abibot {

Receiver::Receiver(const std::string& address, std::string secret, JobStore& store, const Log& log, Metrics& metrics,
                   std::function<void()> on_stored)
    : secret_(std::move(secret)),
      store_(store),
      log_(log),
      metrics_(metrics),
      on_stored_(std::move(on_stored)),
      intake_(store),
      listener_(address, {[this](const WebRequest& request) { return screen(request); },
                          [this](const WebRequest& request, const Respond& respond) { route(request, respond); }}) {}

Receiver::Conclude Receiver::conclusion(const WebRequest& request, Respond respond) {
  return [this, respond = std::move(respond), id = delivery_id(request), start = std::chrono::steady_clock::now()](
             int status, std::string_view result, const std::string& detail) {
    metrics_.count_delivery(result, std::chrono::steady_clock::now() - start);
    const auto level = status >= 500 ? Log::Level::error : status >= 400 ? Log::Level::warning : Log::Level::info;
    log_.write(level, fmt::format("delivery {}", result), {{"delivery", id}, {"status", status}, {"detail", detail}});
    // Why the store failed is for the operator, not for the sender.
    respond({status, status >= 500 ? "the job could not be stored\n" : fmt::format("{}: {}\n", result, detail)});
  };
}

std::optional<WebResponse> Receiver::screen(const WebRequest& request) {
  std::optional<WebResponse> refusal;
  const auto refuse = [&](int status, const std::string& detail) {
    conclusion(request, [&](const WebResponse& response) { refusal = response; })(status, "refused", detail);
  };
  const auto length = request.header("content-length");
  if (request.headers.contains("transfer-encoding")) {
    refuse(411, "a body needs a Content-Length and no Transfer-Encoding");
  } else if (!length.empty() && !parse_unsigned(length)) {
    refuse(400, "the Content-Length is not a number");
  } else if (parse_unsigned(length).value_or(0) > kDeliveryLimit) {
    refuse(413, fmt::format("the body is larger than the limit of {} MiB", kDeliveryLimit >> 20));
  }
  return refusal;
}

void Receiver::route(const WebRequest& request, const Respond& respond) {
  const auto allows = [&](const std::string& methods) {
    const bool allowed = has(split_words(replace_all(methods, ",", " ")), request.method);
    if (!allowed) respond({.status = 405, .body = "use " + methods + "\n", .headers = {{"Allow", methods}}});
    return allowed;
  };
  if (request.path == "/webhook") {
    if (allows("POST")) accept(request, respond);
  } else if (request.path == "/healthz") {
    if (allows("GET, HEAD")) respond({200, "ok\n"});
  } else if (request.path == "/readyz") {
    if (allows("GET, HEAD")) respond(readiness());
  } else if (request.path == "/metrics") {
    if (allows("GET, HEAD")) respond(measurements());
  } else {
    respond({404, "not found: deliveries go to /webhook\n"});
  }
}

void Receiver::accept(const WebRequest& request, const Respond& respond) {
  const auto conclude = conclusion(request, respond);
  if (const auto problem = signature_problem(request, secret_)) return conclude(401, "unauthorized", *problem);
  std::optional<QueuedJob> job;
  try {
    job = job_of_delivery(request);
  } catch (const Error& error) {
    return conclude(400, "malformed", error.what());
  }
  if (!job) return conclude(200, "ignored", "this event calls for no work");
  const auto what = fmt::format("{} job for {}", job->kind, job->lane);
  intake_.submit(std::move(*job), [this, conclude, what](Intake::Result result, const std::string& cause) {
    if (result == Intake::Result::failed) return conclude(503, "failed", cause);
    if (result == Intake::Result::repeated) return conclude(200, "repeated", what);
    conclude(202, "stored", what);
    on_stored_();
  });
}

void Receiver::ask_store(const std::function<void()>& call) {
  const Slots::Turn turn(store_calls_, std::chrono::seconds(1));
  if (!turn) throw Error("earlier calls still wait for the job store", Error::Kind::unavailable);
  call();
}

WebResponse Receiver::readiness() {
  if (draining_) return {503, "abibot is stopping\n"};
  try {
    ask_store([&] { store_.probe(); });
    return {200, "ready\n"};
  } catch (const Error& error) {
    log_.write(Log::Level::error, "not ready", {{"detail", error.what()}});
    return {503, "the job store cannot be written\n"};
  }
}

WebResponse Receiver::measurements() {
  std::optional<QueueDepth> depth;
  try {
    ask_store([&] { depth = store_.depth(); });
  } catch (const Error& error) {
    log_.write(Log::Level::error, "cannot measure the queue", {{"detail", error.what()}});
  }
  return {200, metrics_.text(depth), "text/plain; version=0.0.4; charset=utf-8"};
}

}  // namespace abibot
