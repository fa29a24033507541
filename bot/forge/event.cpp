#include "bot/forge/event.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "abibot/error.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/forge/payload.hpp"

namespace abibot {
namespace {

using nlohmann::json;

constexpr int kStoredEventVersion = 1;
constexpr std::array<std::string_view, 6> kEventKinds = {"review", "command", "merge_group",
                                                         "stale",  "push",    "stale_command"};
constexpr std::string_view kHeads = "refs/heads/";

std::optional<Event> pull_request_event(const json& payload, const std::string& action) {
  // Gitea says `synchronized` for a push, and `ref` for the base.
  constexpr std::array<std::string_view, 5> kActions = {"opened", "reopened", "synchronize", "synchronized",
                                                        "ready_for_review"};
  const bool new_base = field(payload, "changes.base").is_object() || field(payload, "changes.ref").is_object();
  if (!has(kActions, action) && !(action == "edited" && new_base)) return std::nullopt;
  Event event{.pull = read_pull_request(field(payload, "pull_request"))};
  if (event.pull.number == 0) event.pull.number = number_field(payload, "number");
  return event;
}

std::optional<Event> comment_event(const json& payload, const std::string& action) {
  const bool on_pull = !field(payload, "issue.pull_request").is_null();
  const bool on_report =
      text_field(payload, "issue.body").starts_with(fmt::format("{}{} ", kMarkerStart, kStalePurpose));
  if (action != "created" || !(on_pull || on_report)) return std::nullopt;
  const Comment comment = read_comment(field(payload, "comment"));
  // Gitea has no user types, and gives the user of its Actions a negative id.
  const bool by_bot = text_field(payload, "comment.user.type") == "Bot" || comment.author.ends_with("[bot]") ||
                      number_field(payload, "comment.user.id") < 0 || comment.body.starts_with(kMarkerStart);
  if (by_bot || !contains(lower(comment.body), kCommandWord)) return std::nullopt;
  return Event{.kind = on_pull ? Event::Kind::command : Event::Kind::stale_command,
               .pull = {.number = number_field(payload, "issue.number"),
                        .author = on_pull ? text_field(payload, "issue.user.login") : ""},
               .comment = comment};
}

// A commit id of zeros stands for a branch that did not exist, or no longer does.
std::optional<Event> push_event(const json& payload, const std::string& /*action*/) {
  const auto is_zeros = [](const std::string& id) {
    return !id.empty() && id.find_first_not_of('0') == std::string::npos;
  };
  const std::string ref = text_field(payload, "ref");
  const std::string before = checked_commit(text_field(payload, "before"));
  if (!ref.starts_with(kHeads) || is_zeros(text_field(payload, "after"))) return std::nullopt;
  return Event{.kind = Event::Kind::push,
               .pull = {.base = is_zeros(before) ? "" : before, .base_branch = ref.substr(kHeads.size())}};
}

std::optional<Event> merge_group_event(const json& payload, const std::string& action) {
  if (action != "checks_requested") return std::nullopt;
  const auto branch = [&](std::string_view path) {
    const std::string ref = text_field(payload, path);
    return ref.starts_with(kHeads) ? ref.substr(kHeads.size()) : ref;
  };
  Event event{.kind = Event::Kind::merge_group,
              .pull = {.head = checked_commit(text_field(payload, "merge_group.head_sha")),
                       .base = checked_commit(text_field(payload, "merge_group.base_sha")),
                       .head_branch = branch("merge_group.head_ref"),
                       .base_branch = branch("merge_group.base_ref")}};
  if (event.pull.head.empty() || event.pull.base.empty()) throw Error("it names no commits");
  return event;
}

// A check run lists no pull request from a fork, so ours carry the number as their external id.
std::optional<Event> check_run_event(const json& payload, const std::string& action) {
  if (action != "rerequested" || text_field(payload, "check_run.name") != kCheckName) return std::nullopt;
  const std::uint64_t number = parse_unsigned(text_field(payload, "check_run.external_id")).value_or(0);
  if (number == 0) return std::nullopt;
  return Event{.pull = {.number = static_cast<std::int64_t>(number)}};
}

std::optional<Event> check_suite_event(const json& payload, const std::string& action) {
  const json& pulls = field(payload, "check_suite.pull_requests");
  if (action != "rerequested" || !pulls.is_array() || pulls.empty()) return std::nullopt;
  return Event{.pull = {.number = number_field(pulls.front(), "number")}};
}

using EventReader = std::optional<Event> (*)(const json& payload, const std::string& action);

EventReader event_reader(std::string_view name) {
  if (name == "pull_request") return pull_request_event;
  if (name == "issue_comment") return comment_event;
  if (name == "merge_group") return merge_group_event;
  if (name == "push") return push_event;
  if (name == "check_run") return check_run_event;
  if (name == "check_suite") return check_suite_event;
  return nullptr;
}

std::optional<Event> read_payload(std::string_view name, std::string_view payload, EventReader reader,
                                  const std::string& known_repository) {
  if (reader == nullptr) return std::nullopt;
  try {
    json parsed = json::parse(payload, nullptr, false);
    if (!parsed.is_object()) throw Error("it is not a JSON object");
    std::optional<Event> event = reader(parsed, text_field(parsed, "action"));
    if (!event) return std::nullopt;
    const bool numbered = event->kind != Event::Kind::merge_group && event->kind != Event::Kind::push;
    if (numbered && event->pull.number <= 0) throw Error("it names no pull request");
    if (text_field(parsed, "repository.full_name").empty()) {
      if (known_repository.empty()) throw Error("it names no repository");
      parsed["repository"] = {{"full_name", known_repository}};
    }
    event->repository = read_repository(field(parsed, "repository"));
    event->repository.installation = number_field(parsed, "installation.id");
    return event;
  } catch (const Error& error) {
    throw Error(fmt::format("malformed {} payload: {}", name, error.what()));
  }
}

}  // namespace

bool is_subscribed(std::string_view name) {
  return event_reader(name) != nullptr;
}

std::optional<Event> parse_delivery(std::string_view name, std::string_view payload) {
  return read_payload(name, payload, event_reader(name), {});
}

std::optional<Event> parse_workflow_event(std::string_view name, std::string_view payload,
                                          const std::string& repository) {
  const EventReader any_action = [](const json& parsed, const std::string&) {
    return pull_request_event(parsed, "opened");
  };
  return read_payload(name, payload, name.starts_with("pull_request") ? any_action : event_reader(name), repository);
}

// The parts have the shapes that forges give them, so one set of readers serves both.
std::string store_event(const Event& event) {
  const auto& [kind, repository, pull, comment] = event;
  json stored = {{"version", kStoredEventVersion}, {"kind", to_string(kind)}};
  stored["installation"] = repository.installation;
  stored["repository"] = {{"full_name", repository.name},
                          {"clone_url", repository.clone_url},
                          {"default_branch", repository.default_branch}};
  stored["pull"] = {{"number", pull.number},
                    {"user", {{"login", pull.author}}},
                    {"head", {{"sha", pull.head}, {"ref", pull.head_branch}}},
                    {"base", {{"sha", pull.base}, {"ref", pull.base_branch}}},
                    {"state", pull.open ? "open" : "closed"}};
  stored["comment"] = {
      {"id", comment.id}, {"user", {{"login", comment.author}}}, {"body", comment.body}, {"created", comment.created}};
  return json_text(stored);
}

Event read_event(std::string_view stored) {
  const json parsed = json::parse(stored, nullptr, false);
  const std::int64_t version = number_field(parsed, "version");
  if (version > kStoredEventVersion) {
    throw Error(
        fmt::format("the stored event has version {}, and this abibot reads up to {}", version, kStoredEventVersion));
  }
  const auto kind = std::find(kEventKinds.begin(), kEventKinds.end(), text_field(parsed, "kind"));
  if (version < 1 || kind == kEventKinds.end()) throw Error("the stored event is damaged");
  Event event{.kind = static_cast<Event::Kind>(kind - kEventKinds.begin()),
              .repository = read_repository(field(parsed, "repository")),
              .pull = read_pull_request(field(parsed, "pull")),
              .comment = read_comment(field(parsed, "comment"))};
  event.repository.installation = number_field(parsed, "installation");
  event.comment.created = number_field(parsed, "comment.created");
  return event;
}

std::string subject_of(const Event& event) {
  if (event.kind == Event::Kind::stale) return event.repository.name;
  if (event.kind == Event::Kind::merge_group) return event.repository.name + "@" + event.pull.head;
  if (event.kind == Event::Kind::push) return event.repository.name + ":" + event.pull.base_branch;
  return fmt::format("{}#{}", event.repository.name, event.pull.number);
}

bool supersedes(const Event& later, const Event& earlier) {
  return later.kind == earlier.kind && !later.is_command() && later.kind != Event::Kind::push &&
         subject_of(later) == subject_of(earlier);
}

std::string_view to_string(Event::Kind kind) {
  return kEventKinds.at(static_cast<std::size_t>(kind));
}

}  // namespace abibot
