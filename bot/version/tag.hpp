#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bot/version/python_version.hpp"

namespace abibot {

/// A git or image tag that holds a version: `v0.5.10.post1-cu130-runtime` is `v`, 0.5.10.post1 and `-cu130-runtime`.
struct VersionTag {
  std::string text;
  std::string prefix;
  PythonVersion version;
  std::string suffix;
};

/// Nothing for what names no release: `latest`, a commit id, a digest, or a branch such as `v1.20.x`.
std::optional<VersionTag> parse_version_tag(std::string_view tag);

/// Whether two tags are releases of one thing: the same suffix, and the same prefix apart from a `v`.
bool same_series(const VersionTag& a, const VersionTag& b);

/// The tags of `current`'s series that are newer than it, oldest first and one for each version. Pre-releases count
/// only if `current` is one. Empty if `current` holds no version.
std::vector<VersionTag> newer_tags(std::string_view current, const std::vector<std::string>& tags);

/// Whether the text is a commit id, whole or shortened: 7 to 64 hex digits with a letter among them, or 40 of any.
bool is_commit_id(std::string_view text);

/// A ref as reports show it: a commit id is shortened.
std::string short_ref(const std::string& ref);

}  // namespace abibot
