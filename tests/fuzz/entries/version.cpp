#include <algorithm>

#include "bot/version/cargo_version.hpp"
#include "bot/version/requirement.hpp"
#include "bot/version/specifier.hpp"
#include "bot/version/tag.hpp"

namespace abibot {

/// Two texts, split at the first line break.
void version_fuzz(std::string_view input) {
  const auto first = input.substr(0, input.find('\n'));
  const auto second = input.substr(std::min(first.size() + 1, input.size()));
  newer_tags(first, {std::string(second)});
  if (first.find_first_of("0123456789^~=<>") == 0) {
    overlap(parse_cargo_requirement(first), parse_cargo_requirement(second));
  } else {
    overlap(parse_specifier(parse_requirement(first).specifier), parse_specifier(second));
  }
}

}  // namespace abibot
