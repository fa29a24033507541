#include "analyzers/crate/leading_word.hpp"

#include <algorithm>
#include <cctype>

#include "analyzers/support/text.hpp"

namespace abibot {

std::string_view leading_word(std::string_view name) {
  if (name.starts_with("_Z")) {
    name.remove_prefix(std::min(name.find_first_of("123456789"), name.size()));
    const std::size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
    name = name.substr(digits, parse_unsigned(name.substr(0, digits)).value_or(0));
  }
  const auto is = [&](std::size_t at, int (*test)(int)) { return test(static_cast<unsigned char>(name[at])) != 0; };
  std::size_t size = std::min(name.find_first_not_of('_'), name.size());
  for (const std::size_t start = size; size < name.size() && is(size, std::isalnum); ++size) {
    if (size > start && is(size, std::isupper) && !is(size - 1, std::isupper)) break;
  }
  return name.substr(0, size);
}

}  // namespace abibot
