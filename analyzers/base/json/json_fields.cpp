#include "analyzers/base/json/json_fields.hpp"

#include <ctime>

#include <nlohmann/json.hpp>

#include "analyzers/base/text/text.hpp"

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

}  // namespace abibot
