#include "bot/forge/payload.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {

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
  return {
      .number = number_field(pull, "number"),
      .author = text_field(pull, "user.login"),
      .head = checked_commit(text_field(pull, "head.sha")),
      .base = checked_commit(text_field(pull, "base.sha")),
      .head_branch = text_field(pull, "head.ref"),
      .base_branch = text_field(pull, "base.ref"),
      .open = text_field(pull, "state") != "closed",
      .head_repository = text_field(pull, "head.repo.full_name"),
      .maintainers_may_edit = flag_field(pull, "maintainer_can_modify") || flag_field(pull, "allow_maintainer_edit")};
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
