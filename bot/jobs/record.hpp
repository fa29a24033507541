#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "bot/config/config.hpp"

namespace abibot {

inline constexpr std::size_t kWaiverLimit = 50;
inline constexpr std::size_t kWaiverReasonLimit = 300;
inline constexpr std::size_t kConsentLimit = 20;

/// What abibot remembers of a pull request. It is kept in a hidden line of abibot's own comment, which only those with
/// write access can change, and so needs no database.
struct CommentRecord {
  /// The commit whose finished review the comment shows; empty if it shows none.
  std::string reviewed;
  /// From `/abibot waive`. Only their ids and reasons are kept.
  std::vector<Waiver> waivers;
  /// The tip of the base in that review. An older record lacks it.
  std::string base;
  /// The digest of the patch that the comment shows; empty if it shows none.
  std::string patch;
  /// The hosts that a maintainer's `/abibot recheck` has allowed.
  std::vector<std::string> hosts;

  /// What people have decided, which outlasts a review.
  CommentRecord decisions() const { return {.waivers = waivers, .hosts = hosts}; }
};

/// One line, with its line break.
std::string write_record(const CommentRecord& record);

/// From the start of a comment's content; an empty record if it has none or a damaged one.
/// Throws Error on one from a later release, whose waivers would be lost if it were written over.
CommentRecord read_record(std::string_view content);

}  // namespace abibot
