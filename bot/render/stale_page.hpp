#pragma once

#include <optional>
#include <string>
#include <vector>

#include "abibot/stale_report.hpp"

// What people are told of a StaleReport, whether as text or as Markdown. All of it is report prose.

namespace abibot {

struct StaleLine {
  std::string prose;
  /// Shown after the prose.
  std::vector<Location> places;
  /// A step of the line before it.
  bool nested = false;
  /// The patch that makes the update, shown after the line.
  std::optional<Plan> plan;
};

struct StaleSection {
  std::string title;
  std::vector<StaleLine> lines;
  bool folded = false;
};

struct StaleRow {
  std::vector<std::string> cells;
  Location place;
};

struct StalePage {
  std::string headline;
  /// Those above the table, which call for action, and those below it. None is empty.
  std::vector<StaleSection> actions;
  std::vector<StaleSection> background;
  /// Of the pins that are behind. The last column holds each row's place.
  std::vector<std::string> columns;
  std::vector<StaleRow> rows;
};

StalePage stale_page(const StaleReport& report);

/// "acme SDK", "`acme-sys` crate".
std::string stale_title(PinKind kind, const std::string& name);

}  // namespace abibot
