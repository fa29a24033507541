#pragma once

#include <string>
#include <vector>

#include "bot/config/config.hpp"
#include "bot/formats/files.hpp"
#include "bot/sources/git.hpp"

namespace abibot {

/// Paths that differ between two commits, and whether that can alter what was worked out of the first. No file is read.
struct TreeChange {
  const GitRepository& repository;
  std::string from;
  std::string to;
  std::vector<std::string> paths;

  /// Whether a file is read for its name alone, as a manifest or a workflow is.
  bool touches_a_format(const Config& config) const;
  bool touches(const ConsultedFiles& consulted) const;
  /// Readers may scan the names of all files but source code.
  bool adds_or_removes_more_than_source() const;
};

}  // namespace abibot
