#include "bot/version/cargo_version.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "bot/version/labels.hpp"
#include "bot/version/scanner.hpp"

namespace abibot {
namespace {

using Comparator = CargoRequirement::Comparator;

/// The version's first `parts` numbers, and zeros.
std::array<std::uint64_t, 3> cargo_numbers(const CargoVersion& version, int parts = 3) {
  return {version.major, parts > 1 ? version.minor : 0, parts > 2 ? version.patch : 0};
}

bool take_cargo_label(VersionScanner& scanner, std::string_view sign, std::string& label) {
  if (!scanner.skip(sign)) return true;
  label = scanner.run_of(VersionScanner::kNameLetters);
  return !contains(label, "_") && std::ranges::none_of(split(label, '.'), [](auto part) { return part.empty(); });
}

/// One to three numbers, then wildcards or labels. The comparison is `=` after a wildcard, else empty.
std::optional<Comparator> scan_partial_version(std::string_view text) {
  VersionScanner scanner{text};
  Comparator result{.parts = 0};
  for (auto* number : {&result.version.major, &result.version.minor, &result.version.patch}) {
    if (result.parts > 0 && !scanner.skip(".")) break;
    if (result.parts > 0 && !scanner.one_of({"*", "x", "X"}).empty()) {
      result.comparison = "=";
      continue;
    }
    const auto digits = scanner.run_of(VersionScanner::kDigits);
    const auto value = parse_unsigned(digits);
    if (!value || !result.comparison.empty() || (digits.size() > 1 && digits[0] == '0')) return std::nullopt;
    *number = *value;
    ++result.parts;
  }
  const bool labels_fit = result.parts < 3 || (take_cargo_label(scanner, "-", result.version.pre) &&
                                               take_cargo_label(scanner, "+", result.version.build));
  return labels_fit && scanner.rest.empty() ? std::optional(result) : std::nullopt;
}

bool comparator_holds(const Comparator& comparator, const CargoVersion& version) {
  const auto& [comparison, bound, parts] = comparator;
  const auto shares = [&](int count) {
    return cargo_numbers(version, count) == cargo_numbers(comparator.version, count);
  };
  const std::weak_ordering order =
      parts == 3 ? version <=> bound : std::weak_ordering(cargo_numbers(version, parts) <=> cargo_numbers(bound));
  const bool equal = std::is_eq(order) && version.pre == bound.pre;
  if (comparison == "=") return equal;
  if (comparison.starts_with('<')) return std::is_lt(order) || (equal && comparison == "<=");
  if (comparison.starts_with('>')) return std::is_gt(order) || (equal && comparison == ">=");
  if (comparison == "~") return (std::is_gt(order) || equal) && shares(std::min(parts, 2));
  const int leading = bound.major > 0 ? 1 : bound.minor > 0 ? 2 : 3;
  return std::is_gteq(order) && shares(std::min(parts, leading));
}

}  // namespace

std::weak_ordering CargoVersion::operator<=>(const CargoVersion& other) const {
  if (const auto order = cargo_numbers(*this) <=> cargo_numbers(other); std::is_neq(order)) return order;
  if (pre.empty() || other.pre.empty()) return pre.empty() <=> other.pre.empty();
  return compare_labels(pre, other.pre, NumbersSort::first);
}

std::optional<CargoVersion> parse_cargo_version(std::string_view text) {
  const auto scanned = scan_partial_version(trim(text));
  return scanned && scanned->parts == 3 ? std::optional(scanned->version) : std::nullopt;
}

std::string to_string(const CargoVersion& version) {
  return fmt::format("{}.{}.{}{}{}{}{}", version.major, version.minor, version.patch, version.pre.empty() ? "" : "-",
                     version.pre, version.build.empty() ? "" : "+", version.build);
}

bool CargoRequirement::allows(const CargoVersion& version) const {
  const auto invites = [&](const Comparator& comparator) {
    return comparator.version.prerelease() && cargo_numbers(comparator.version) == cargo_numbers(version);
  };
  return std::ranges::all_of(comparators,
                             [&](const auto& comparator) { return comparator_holds(comparator, version); }) &&
         (!version.prerelease() || std::ranges::any_of(comparators, invites));
}

std::optional<CargoVersion> CargoRequirement::exact() const {
  for (const auto& comparator : comparators) {
    if (comparator.comparison == "=" && comparator.parts == 3) return comparator.version;
  }
  return std::nullopt;
}

CargoRequirement parse_cargo_requirement(std::string_view text) {
  if (text.size() > kVersionRangeLimit) {
    throw Error(fmt::format("the version requirement is longer than {} bytes", kVersionRangeLimit), Error::Kind::limit);
  }
  CargoRequirement requirement;
  text = trim(text);
  if (text.empty() || text == "*" || text == "x" || text == "X") return requirement;
  for (const auto piece : split(text, ',')) {
    VersionScanner scanner{trim(piece)};
    const auto comparison = scanner.one_of({"<=", ">=", "<", ">", "=", "~", "^"});
    auto comparator = scan_partial_version(trim(scanner.rest));
    if (!comparator) throw Error(code(shorten(text, 80)) + " is no Cargo version requirement");
    if (!comparison.empty()) comparator->comparison = comparison;
    if (comparator->comparison.empty()) comparator->comparison = "^";
    requirement.comparators.push_back(*comparator);
  }
  return requirement;
}

bool overlap(const CargoRequirement& a, const CargoRequirement& b) {
  // The least version that meets both is a bound or follows one directly.
  std::vector<CargoVersion> candidates(1);
  for (const CargoRequirement* requirement : {&a, &b}) {
    for (const auto& comparator : requirement->comparators) {
      const CargoVersion& bound = comparator.version;
      candidates.insert(candidates.end(), {bound,
                                           {bound.major, bound.minor, bound.patch, bound.pre + ".0"},
                                           {bound.major, bound.minor, bound.patch},
                                           {bound.major, bound.minor, bound.patch + 1},
                                           {bound.major, bound.minor + 1},
                                           {bound.major + 1}});
    }
  }
  return std::ranges::any_of(candidates, [&](const auto& version) { return a.allows(version) && b.allows(version); });
}

}  // namespace abibot
