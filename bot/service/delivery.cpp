#include "bot/service/delivery.hpp"

#include <algorithm>
#include <cctype>

#include <nlohmann/json.hpp>
#include <openssl/crypto.h>

#include "abibot/error.hpp"
#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/forge/payload.hpp"

namespace abibot {
namespace {

constexpr std::size_t kDeliveryNameLimit = 256;

std::string forge_header(const WebRequest& request, const std::string& name) {
  const auto value = request.header("x-github-" + name);
  return value.empty() ? request.header("x-gitea-" + name) : value;
}

bool is_plain_name(std::string_view text) {
  return !text.empty() && text.size() <= kDeliveryNameLimit && std::ranges::all_of(text, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("-_./").find(static_cast<char>(letter)) != std::string::npos;
  });
}

/// A webhook that is left at GitHub's default content type wraps the JSON in a form.
std::string json_of_delivery(const std::string& body) {
  constexpr std::string_view kField = "payload=";
  return body.starts_with(kField) ? percent_decode(replace_all(body.substr(kField.size()), "+", " ")) : body;
}

/// A new webhook is a reason to read the repository's schedule.
std::optional<QueuedJob> job_of_ping(const std::string& payload, const std::string& delivery) {
  try {
    const auto json = nlohmann::json::parse(payload, nullptr, false);
    if (!json.is_object()) throw Error("it is not a JSON object");
    if (field(json, "repository").is_null()) return std::nullopt;
    const auto repository = read_repository(field(json, "repository"));
    return repository_job(kScheduleJob, repository.name, delivery);
  } catch (const Error& error) {
    throw Error(std::string("malformed ping payload: ") + error.what());
  }
}

}  // namespace

std::optional<std::string> signature_problem(const WebRequest& request, std::string_view secret) {
  auto given = lower(request.header("x-hub-signature-256"));
  if (const auto gitea = request.header("x-gitea-signature"); given.empty() && !gitea.empty()) {
    given = "sha256=" + lower(gitea);
  }
  if (given.empty()) return "there is no X-Hub-Signature-256 header: give the webhook a secret";
  const auto expected = "sha256=" + hmac_sha256_hex(secret, request.body);
  if (given.size() != expected.size() || CRYPTO_memcmp(given.data(), expected.data(), expected.size()) != 0) {
    return "the signature does not match: the webhook's secret is not ABIBOT_WEBHOOK_SECRET";
  }
  return std::nullopt;
}

std::string delivery_id(const WebRequest& request) {
  const auto id = forge_header(request, "delivery");
  return is_plain_name(id) ? id : sha256_hex(id + request.body).substr(0, 32);
}

QueuedJob job_of_event(const Event& event, std::string delivery) {
  return {.delivery = std::move(delivery),
          .repository = event.repository.name,
          .lane = subject_of(event),
          .kind = std::string(to_string(event.kind)),
          .revision = event.pull.head,
          .payload = store_event(event),
          .supersedes = supersedes(event, event)};
}

std::optional<QueuedJob> job_of_delivery(const WebRequest& request) {
  const auto name = forge_header(request, "event");
  if (name.empty()) throw Error("there is no X-GitHub-Event header");
  const auto payload = json_of_delivery(request.body);
  if (name == "ping") return job_of_ping(payload, delivery_id(request));
  const auto event = parse_delivery(name, payload);
  if (!event) return std::nullopt;
  return job_of_event(*event, delivery_id(request));
}

}  // namespace abibot
