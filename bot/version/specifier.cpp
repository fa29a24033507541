#include "bot/version/specifier.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "bot/version/scanner.hpp"

namespace abibot {
namespace {

PythonVersion release_of(const PythonVersion& version) {
  return {.epoch = version.epoch, .release = version.release};
}

bool shares_numbers(const PythonVersion& version, const PythonVersion& prefix, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    if (prefix.release[i] != (i < version.release.size() ? version.release[i] : 0)) return false;
  }
  return version.epoch == prefix.epoch;
}

bool clause_holds(const Specifier::Clause& clause, const PythonVersion& version) {
  const std::string& comparison = clause.comparison;
  const PythonVersion& bound = clause.version;
  if (comparison == "===") return to_string(version) == lower(clause.text);
  const PythonVersion compared = bound.local.empty() ? version.without_local() : version;
  if (comparison == "==" || comparison == "!=") {
    const bool equal = clause.wildcard ? shares_numbers(version, bound, bound.release.size()) : compared == bound;
    return equal == (comparison == "==");
  }
  if (comparison == "<=") return compared <= bound;
  if (comparison == ">=") return compared >= bound;
  if (comparison == "~=") return compared >= bound && shares_numbers(version, bound, bound.release.size() - 1);
  // `<2` does not let in 2rc1, nor `>2` 2.post1 or 2+cpu.
  const bool same_release = release_of(version) == release_of(bound);
  if (comparison == "<") return version < bound && !(same_release && version.prerelease() && !bound.prerelease());
  return version > bound && !(same_release && ((version.post && !bound.post) || !version.local.empty()));
}

Specifier::Clause parse_clause(std::string_view text, bool alone) {
  VersionScanner scanner{text};
  Specifier::Clause clause;
  clause.comparison = scanner.one_of({"===", "==", "!=", "<=", ">=", "~=", "<", ">"});
  const auto refuse = [&](std::string_view cause) {
    return Error(fmt::format("{} is no version specifier: {}", code(shorten(text, 80)), cause));
  };
  if (clause.comparison.empty()) {
    if (!alone || text.find_first_of("=^~") == 0) throw refuse("it must start with ==, !=, <, <=, >, >= or ~=");
    clause.comparison = "==";
  }
  std::string_view operand = trim(scanner.rest);
  clause.text = operand;
  if (clause.comparison == "===") {
    if (split_words(operand).size() != 1) throw refuse("one word must follow ===");
    return clause;
  }
  clause.wildcard = operand.ends_with(".*");
  if (clause.wildcard) operand.remove_suffix(2);
  const auto version = trim(operand) == operand ? parse_python_version(operand) : std::nullopt;
  if (!version) throw refuse(operand.empty() ? "the version is missing" : "the version does not follow PEP 440");
  clause.version = *version;

  const bool equality = clause.comparison == "==" || clause.comparison == "!=";
  if (!equality && clause.wildcard) throw refuse("only == and != take a wildcard");
  if (!equality && !version->local.empty()) throw refuse("only == and != take a local label");
  if (clause.wildcard && (version->prerelease() || version->post || !version->local.empty())) {
    throw refuse("only numbers may stand before a wildcard");
  }
  if (clause.comparison == "~=" && version->release.size() < 2) throw refuse("~= needs at least two numbers");
  return clause;
}

/// The bound itself and versions just above it. Every interval that is not empty holds one of these for its lower end.
std::vector<PythonVersion> versions_near(const PythonVersion& bound, std::size_t depth) {
  std::vector<PythonVersion> near(5, bound);
  near[1].dev = bound.dev.value_or(0) + 1;
  near[2].post = bound.post.value_or(0) + 1;
  if (bound.pre) ++near[3].pre->second;
  near[4] = release_of(bound);
  near.push_back(release_of(bound));
  ++near.back().release.back();
  near.push_back(release_of(bound));
  near.back().release.resize(depth);
  near.back().release.push_back(1);
  return near;
}

}  // namespace

bool Specifier::allows(const PythonVersion& version) const {
  return std::ranges::all_of(clauses, [&](const Clause& clause) { return clause_holds(clause, version); });
}

bool Specifier::names_prerelease() const {
  return std::ranges::any_of(clauses, [](const Clause& clause) {
    const auto version = parse_python_version(clause.text);
    return clause.comparison != "!=" && version && version->prerelease();
  });
}

std::optional<std::string> Specifier::exact() const {
  for (const auto& clause : clauses) {
    if (clause.comparison.starts_with("==") && !clause.wildcard) return clause.text;
  }
  return std::nullopt;
}

Specifier parse_specifier(std::string_view text) {
  if (text.size() > kVersionRangeLimit) {
    throw Error(fmt::format("the version specifier is longer than {} bytes", kVersionRangeLimit), Error::Kind::limit);
  }
  Specifier specifier;
  const auto pieces = split(text, ',');
  for (const auto piece : pieces) {
    if (!trim(piece).empty()) specifier.clauses.push_back(parse_clause(trim(piece), pieces.size() == 1));
  }
  return specifier;
}

bool overlap(const Specifier& a, const Specifier& b) {
  std::vector<PythonVersion> bounds = {{.release = {0}}};
  std::size_t depth = 1;
  for (const Specifier* specifier : {&a, &b}) {
    for (const auto& clause : specifier->clauses) {
      const auto bound = clause.comparison == "===" ? parse_python_version(clause.text) : clause.version;
      // No version can stand in for a text that is none, so nothing is known against it.
      if (!bound) return true;
      bounds.push_back(*bound);
      depth = std::max(depth, bound->release.size());
    }
  }
  return std::ranges::any_of(bounds, [&](const PythonVersion& bound) {
    return std::ranges::any_of(versions_near(bound, depth),
                               [&](const PythonVersion& version) { return a.allows(version) && b.allows(version); });
  });
}

}  // namespace abibot
