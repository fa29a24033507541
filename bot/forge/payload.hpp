#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

#include "analyzers/base/json/json_fields.hpp"
#include "bot/forge/values.hpp"

// Reads what forges send, in webhooks and in answers alike.

namespace abibot {

/// Throws Error unless the name is `owner/name` in the letters that forges allow, which makes it safe in a URL.
void require_repository_name(const std::string& name);
/// Throws Error unless the text is empty or a full commit id.
std::string checked_commit(std::string text);

Repository read_repository(const nlohmann::json& repository);
PullRequest read_pull_request(const nlohmann::json& pull);
Comment read_comment(const nlohmann::json& comment);
Issue read_issue(const nlohmann::json& issue);

/// Never throws: bytes that are not UTF-8 are replaced.
std::string json_text(const nlohmann::json& value);

}  // namespace abibot
