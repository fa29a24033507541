#pragma once

#include <string>
#include <vector>

#include "abibot/header_changes.hpp"
#include "abibot/headers.hpp"

namespace abibot {

inline HeaderModel model_of(const std::string& text, const HeaderOptions& options = {.language = "c++"}) {
  return read_headers({.tree = {{"api.h", text + "\n"}}}, options);
}

/// As in `binary function-removed acme::open`.
inline std::string line_of(const Change& change) {
  return std::string(to_string(change.impact)) + " " + std::string(to_string(change.kind)) + " " + change.entity;
}

inline std::vector<std::string> changes_between(const HeaderModel& before, const HeaderModel& after) {
  std::vector<std::string> lines;
  for (const Change& change : compare(before, after).changes) lines.push_back(line_of(change));
  return lines;
}

inline std::vector<std::string> breaks_between(const HeaderModel& before, const HeaderModel& after) {
  auto lines = changes_between(before, after);
  std::erase_if(lines, [](const std::string& line) { return line.starts_with("compatible"); });
  return lines;
}

}  // namespace abibot
