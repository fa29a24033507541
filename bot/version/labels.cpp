#include "bot/version/labels.hpp"

#include <algorithm>
#include <tuple>

#include "analyzers/base/text/text.hpp"
#include "bot/version/scanner.hpp"

namespace abibot {

std::weak_ordering compare_labels(std::string_view a, std::string_view b, NumbersSort numbers) {
  // A number may have more digits than an integer holds, so it is ordered by its length and then as text.
  const auto key = [numbers](std::string_view part) {
    const bool number = part.find_first_not_of(VersionScanner::kDigits) == std::string_view::npos;
    if (number) part.remove_prefix(std::min(part.find_first_not_of('0'), part.size()));
    return std::tuple(number == (numbers == NumbersSort::last), number ? part.size() : 0, part);
  };
  const auto left = split(a, '.');
  const auto right = split(b, '.');
  return std::lexicographical_compare_three_way(left.begin(), left.end(), right.begin(), right.end(),
                                                [&](auto x, auto y) { return key(x) <=> key(y); });
}

}  // namespace abibot
