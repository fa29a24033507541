#include "bot/forge/payload.hpp"

#include <algorithm>
#include <ctime>

#include <nlohmann/json.hpp>

#include "abibot/error.hpp"
#include "analyzers/support/text.hpp"

namespace abibot {

const nlohmann::json& field(const nlohmann::json& value, std::string_view path) {
  static const nlohmann::json kMissing;
  const nlohmann::json* current = &value;
  for (const std::string_view key : split(path, '.')) {
    const auto found = current->find(key);
    if (found == current->end()) return kMissing;
    current = &*found;
  }
  return *current;
}

std::string text_field(const nlohmann::json& value, std::string_view path) {
  const nlohmann::json& found = field(value, path);
  return found.is_string() ? found.get<std::string>() : std::string();
}

std::int64_t number_field(const nlohmann::json& value, std::string_view path) {
  const nlohmann::json& found = field(value, path);
  return found.is_number_integer() ? found.get<std::int64_t>() : 0;
}

bool flag_field(const nlohmann::json& value, std::string_view path) {
  const nlohmann::json& found = field(value, path);
  return found.is_boolean() && found.get<bool>();
}

std::int64_t time_field(const nlohmann::json& value, std::string_view path) {
  const std::string text = text_field(value, path);
  std::tm time{};
  const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &time);
  if (rest == nullptr) return 0;
  while (*rest == '.' || (*rest >= '0' && *rest <= '9')) ++rest;
  std::tm zone{};
  strptime(rest, "%z", &zone);
  return timegm(&time) - zone.tm_gmtoff;
}

void require_repository_name(const std::string& name) {
  const auto is_part = [](std::string_view part) {
    return !part.empty() && part != "." && part != ".." &&
           lower(part).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") == std::string::npos;
  };
  const auto parts = split(name, '/');
  if (parts.size() != 2 || !std::all_of(parts.begin(), parts.end(), is_part)) {
    throw Error(code(shorten(name, 200)) + " is not a repository's OWNER/NAME");
  }
}

std::string checked_commit(std::string text) {
  const bool well_sized = text.empty() || text.size() == 40 || text.size() == 64;
  if (!well_sized || text.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw Error(code(shorten(text, 80)) + " is not a commit id");
  }
  return text;
}

Repository read_repository(const nlohmann::json& repository) {
  Repository result{.name = text_field(repository, "full_name"),
                    .clone_url = text_field(repository, "clone_url"),
                    .default_branch = text_field(repository, "default_branch")};
  require_repository_name(result.name);
  return result;
}

PullRequest read_pull_request(const nlohmann::json& pull) {
  return {.number = number_field(pull, "number"),
          .author = text_field(pull, "user.login"),
          .head = checked_commit(text_field(pull, "head.sha")),
          .base = checked_commit(text_field(pull, "base.sha")),
          .head_branch = text_field(pull, "head.ref"),
          .base_branch = text_field(pull, "base.ref"),
          .open = text_field(pull, "state") != "closed"};
}

Comment read_comment(const nlohmann::json& comment) {
  return {.id = number_field(comment, "id"),
          .author = text_field(comment, "user.login"),
          .body = text_field(comment, "body"),
          .created = time_field(comment, "created_at")};
}

Issue read_issue(const nlohmann::json& issue) {
  return {.number = number_field(issue, "number"),
          .author = text_field(issue, "user.login"),
          .body = text_field(issue, "body"),
          .open = text_field(issue, "state") != "closed"};
}

std::string json_text(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace abibot
