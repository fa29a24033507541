#pragma once

#include <functional>
#include <string>
#include <vector>

#include "abibot/report.hpp"
#include "bot/config/config.hpp"
#include "bot/review/what_if.hpp"
#include "bot/sources/open_sources.hpp"

namespace abibot {

struct ReviewRequest {
  /// Commits. The caller finds the merge base.
  std::string base;
  std::string head;
  /// A target, a group or a glob over targets; empty means all.
  std::string only_target;
  std::vector<WhatIf> what_if;
  /// Beside those of the configuration.
  std::vector<Waiver> waivers;
  /// Gets what is known so far before an image is read for the first time. What is still to be read is unchecked.
  std::function<void(const Report&)> on_partial;
};

/// What the change from base to head breaks and mends. `sources` comes from the base commit.
/// Throws a usage Error if `only_target` or a what-if matches nothing.
Report review(const Sources& sources, const GitRepository& repository, const ReviewRequest& request);

/// Explains a pasted loader or linker error with what the targets install at `commit`.
Report explain_in_repository(const Sources& sources, const GitRepository& repository, const std::string& commit,
                             const std::string& pasted);

}  // namespace abibot
