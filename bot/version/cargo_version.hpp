#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace abibot {

/// A semantic version. The build label takes no part in the order.
struct CargoVersion {
  std::uint64_t major = 0;
  std::uint64_t minor = 0;
  std::uint64_t patch = 0;
  std::string pre;
  std::string build;

  bool prerelease() const { return !pre.empty(); }

  std::weak_ordering operator<=>(const CargoVersion& other) const;
  bool operator==(const CargoVersion& other) const { return std::is_eq(*this <=> other); }
};

/// Nothing unless the text has all three numbers.
std::optional<CargoVersion> parse_cargo_version(std::string_view text);
std::string to_string(const CargoVersion& version);

/// A Cargo version requirement, such as `0.10` or `>=1.2, <1.5`. Without comparators it is `*`.
struct CargoRequirement {
  struct Comparator {
    /// `=`, `<`, `<=`, `>`, `>=`, `~` or `^`. `1.*` is held as `=1`.
    std::string comparison;
    CargoVersion version;
    /// How many of the three numbers were written.
    int parts = 3;
  };
  std::vector<Comparator> comparators;

  /// As in Cargo, a pre-release matches only if a comparator names a pre-release of the same three numbers.
  bool allows(const CargoVersion& version) const;
  /// The version of an `=` with all three numbers.
  std::optional<CargoVersion> exact() const;
};

/// A bare version means `^`, and an empty text `*`. A lock pin's text is a version, not a requirement. Throws Error.
CargoRequirement parse_cargo_requirement(std::string_view text);

/// Whether some version, released or not, meets both.
bool overlap(const CargoRequirement& a, const CargoRequirement& b);

}  // namespace abibot
