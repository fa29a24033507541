#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "bot/forge/values.hpp"

// Reads what forges send, in webhooks and in answers alike. A path is keys joined by dots. Where a field is missing or
// of another type the result is null, empty, zero or false.

namespace abibot {

const nlohmann::json& field(const nlohmann::json& value, std::string_view path);
std::string text_field(const nlohmann::json& value, std::string_view path);
std::int64_t number_field(const nlohmann::json& value, std::string_view path);
bool flag_field(const nlohmann::json& value, std::string_view path);
/// An RFC 3339 time, in seconds since 1970.
std::int64_t time_field(const nlohmann::json& value, std::string_view path);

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
