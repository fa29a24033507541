#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace abibot {

/// A PEP 440 version, ordered as PEP 440 says: `1.0` equals `1.0.0`, and a local label sorts after none.
struct PythonVersion {
  std::uint64_t epoch = 0;
  std::vector<std::uint64_t> release;
  /// `a`, `b` or `rc`, and its number.
  std::optional<std::pair<std::string, std::uint64_t>> pre;
  std::optional<std::uint64_t> post;
  std::optional<std::uint64_t> dev;
  /// What follows the `+`, in lower case and with `.` separators.
  std::string local;

  bool prerelease() const { return pre || dev; }
  PythonVersion without_local() const;

  std::weak_ordering operator<=>(const PythonVersion& other) const;
  bool operator==(const PythonVersion& other) const { return std::is_eq(*this <=> other); }
};

/// Takes every spelling that PEP 440 allows, such as `v1.0-RC.1`. Nothing if the text is no version.
std::optional<PythonVersion> parse_python_version(std::string_view text);
/// The normal form.
std::string to_string(const PythonVersion& version);

}  // namespace abibot
