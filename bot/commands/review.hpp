#pragma once

#include <functional>
#include <string>
#include <vector>

#include "abibot/report.hpp"
#include "bot/compare/what_if.hpp"
#include "bot/config/config.hpp"
#include "bot/sources/git.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

struct ReviewRequest {
  /// Commits. The caller merges the head into the base.
  std::string base;
  std::string head;
  /// A target, a group or a glob over targets; empty means all.
  std::string only_target;
  std::vector<WhatIf> what_if;
  /// Beside those of the configuration.
  std::vector<Waiver> waivers;
  /// Gets what is known so far before an image is read for the first time. What is still to be read is unchecked.
  std::function<void(const Report&)> on_partial;
  /// Searches for a plan if there is a new error.
  bool plan = true;
};

/// What the change from base to head breaks and mends. `sources` comes from the base commit.
/// Throws a usage Error if `only_target` or a what-if matches nothing.
Report review(const Sources& sources, const GitRepository& repository, const ReviewRequest& request);

}  // namespace abibot
