#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "abibot/report.hpp"

// What the JSON and SARIF renderers share.

namespace abibot {

using OutputJson = nlohmann::ordered_json;

/// Indented and ending in a line break. Bytes that are not UTF-8 are replaced.
std::string dump_json(const OutputJson& value);

/// An empty object with room for that many keys. One that outgrows its room copies all that it holds.
OutputJson object_for(std::size_t keys);

/// Sets the key unless the value is an empty string or list: a key that does not apply is left out.
template <class Value>
void set_if_any(OutputJson& object, const char* key, const Value& value) {
  if (!value.empty()) object[key] = value;
}

OutputJson location_json(const Location& location);
OutputJson findings_json(const std::vector<Finding>& findings);
OutputJson unchecked_json(const std::vector<Unchecked>& unchecked);

}  // namespace abibot
