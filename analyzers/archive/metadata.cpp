#include "analyzers/archive/metadata.hpp"

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {

std::vector<std::string> metadata_field(std::string_view text, std::string_view name) {
  std::vector<std::string> values;
  bool open = false;
  for (const auto line : split_lines(without_bom(text))) {
    if (line.empty()) break;  // The description follows.
    if (line.front() == ' ' || line.front() == '\t') {
      if (open) values.back() = std::string(trim(values.back() + " " + std::string(trim(line))));
      continue;
    }
    const auto colon = line.find(':');
    open = colon != std::string_view::npos && lower(trim(line.substr(0, colon))) == name;
    if (open) values.emplace_back(trim(line.substr(colon + 1)));
  }
  return values;
}

CoreMetadata core_metadata_fields(std::string_view text) {
  const auto first = [&](std::string_view name) {
    const auto values = metadata_field(text, name);
    return values.empty() ? std::string() : values.front();
  };
  return {first("name"), first("version"), first("requires-python"), metadata_field(text, "requires-dist")};
}

CoreMetadata parse_core_metadata(std::string_view text) {
  CoreMetadata metadata = core_metadata_fields(text);
  if (metadata.name.empty() || metadata.version.empty()) throw Error("its METADATA has no name or no version");
  return metadata;
}

}  // namespace abibot
