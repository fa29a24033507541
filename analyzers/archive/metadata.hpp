#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace abibot {

/// The fields of a distribution's METADATA file that decide what is installed with it, as written.
struct CoreMetadata {
  std::string name;
  std::string version;
  std::string requires_python;
  std::vector<std::string> requires_dist;

  bool operator==(const CoreMetadata&) const = default;
  void serialize(auto& archive) { archive(name, version, requires_python, requires_dist); }
};

inline constexpr std::uint64_t kMetadataLimit = std::uint64_t{16} << 20;

/// The values of a field in a file of e-mail headers, as METADATA and WHEEL are. `name` is in lower case.
std::vector<std::string> metadata_field(std::string_view text, std::string_view name);

/// A field that the text lacks is empty.
CoreMetadata core_metadata_fields(std::string_view text);
/// Throws Error if the text lacks a name or a version.
CoreMetadata parse_core_metadata(std::string_view text);

}  // namespace abibot
