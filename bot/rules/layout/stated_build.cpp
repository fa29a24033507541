#include "bot/rules/layout/stated_build.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/version/requirement.hpp"

namespace abibot {
namespace {

/// The digits and dots that follow `word` in a local label.
std::string_view number_after(std::string_view label, std::string_view word) {
  for (std::size_t at = label.find(word); at != std::string_view::npos; at = label.find(word, at + 1)) {
    if (at > 0 && std::isalpha(static_cast<unsigned char>(label[at - 1])) != 0) continue;
    std::string_view number = label.substr(at + word.size());
    if (number.starts_with('.')) number.remove_prefix(1);
    number = number.substr(0, number.find_first_not_of("0123456789."));
    while (number.ends_with('.')) number.remove_suffix(1);
    if (number.size() > 1) return number;
  }
  return {};
}

/// `2.8` as it stands; `28` as 2.8; `210` as 2.10 or 2.1.0.
std::vector<Specifier> label_readings(std::string_view number) {
  std::vector<std::string> versions = {std::string(number)};
  if (!contains(number, ".")) {
    versions = {fmt::format("{}.{}", number[0], number.substr(1))};
    if (number.size() > 2) {
      versions.push_back(fmt::format("{}.{}.{}", number[0], number.substr(1, number.size() - 2), number.back()));
    }
  }
  std::vector<Specifier> readings;
  for (const std::string& version : versions) {
    if (parse_python_version(version)) readings.push_back(parse_specifier("==" + version + ".*"));
  }
  return readings;
}

bool names_one_series(const Specifier& specifier) {
  if (specifier.exact()) return true;
  return std::ranges::any_of(specifier.clauses, [&](const Specifier::Clause& clause) {
    const std::vector<std::uint64_t>& release = clause.version.release;
    if (release.size() < 2 || !(clause.comparison == "==" || clause.comparison == "~=" || clause.comparison == ">="))
      return false;
    return !overlap(specifier, parse_specifier(fmt::format(">={}.{}", release[0], release[1] + 1)));
  });
}

/// The specifiers of the requirements on `provider`, less those that cannot be read: installing reports them.
std::vector<std::string> required_versions(const Package& consumer, const std::string& provider) {
  std::vector<std::string> specifiers;
  for (const Requirement& requirement : parse_requirements(consumer.requires_dist)) {
    if (requirement.name == provider && !contains(requirement.marker, "extra"))
      add_once(specifiers, requirement.specifier);
  }
  return specifiers;
}

}  // namespace

bool StatedBuild::allows(const PythonVersion& version) const {
  return std::ranges::any_of(readings, [&](const Specifier& reading) { return reading.allows(version); });
}

StatedBuild stated_build(const Package& consumer, const std::string& provider, const std::vector<std::string>& labels) {
  const std::string label = parse_python_version(consumer.version).value_or(PythonVersion()).local;
  std::vector<std::string> words = {replace_all(provider, "-", "."), replace_all(provider, "-", "")};
  extend(words, labels);
  for (const std::string& word : words) {
    const std::string_view number = number_after(label, word);
    std::vector<Specifier> readings = number.empty() ? std::vector<Specifier>() : label_readings(number);
    if (readings.empty()) continue;
    return {std::move(readings), true,
            fmt::format("The label {} of {} names the release that it was built with.", code("+" + label),
                        consumer.label())};
  }

  StatedBuild stated;
  const std::vector<std::string> required = required_versions(consumer, provider);
  for (const std::string& text : required) stated.readings.push_back(parse_specifier(text));
  if (required.empty()) stated.readings.emplace_back();
  stated.known = required.size() == 1 && names_one_series(stated.readings.front());
  if (stated.known)
    stated.evidence = fmt::format("{} requires {}.", consumer.label(), code(provider + required.front()));
  return stated;
}

}  // namespace abibot
