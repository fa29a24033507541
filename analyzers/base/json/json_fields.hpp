#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

// Reads JSON that strangers wrote. A path is keys joined by dots. Where a field is missing or of another type the
// result is null, empty, zero or false.

namespace abibot {

const nlohmann::json& field(const nlohmann::json& value, std::string_view path);
std::string text_field(const nlohmann::json& value, std::string_view path);
std::int64_t number_field(const nlohmann::json& value, std::string_view path);
bool flag_field(const nlohmann::json& value, std::string_view path);
/// An RFC 3339 time, in seconds since 1970.
std::int64_t time_field(const nlohmann::json& value, std::string_view path);

}  // namespace abibot
