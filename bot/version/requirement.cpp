#include "bot/version/requirement.hpp"

#include <cctype>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "bot/version/marker.hpp"
#include "bot/version/scanner.hpp"
#include "bot/version/specifier.hpp"

namespace abibot {
namespace {

std::string take_name(VersionScanner& scanner, std::string_view what) {
  scanner.skip_space();
  const auto name = scanner.run_of(VersionScanner::kNameLetters);
  if (name.empty() || std::isalnum(name.front()) == 0 || std::isalnum(name.back()) == 0) {
    throw Error(fmt::format("{} must start and end with a letter or digit", what));
  }
  return normalize_name(name);
}

std::vector<std::string> take_extras(VersionScanner& scanner) {
  std::vector<std::string> extras;
  VersionScanner ahead = scanner;
  ahead.skip_space();
  if (!ahead.skip("[")) return extras;
  ahead.skip_space();
  if (!ahead.rest.starts_with(']')) {
    do {
      extras.push_back(take_name(ahead, "an extra"));
      ahead.skip_space();
    } while (ahead.skip(","));
  }
  if (!ahead.skip("]")) throw Error("the extras are not closed by ]");
  scanner = ahead;
  return extras;
}

Requirement scan_requirement(std::string_view text) {
  VersionScanner scanner{text};
  const auto offset = [&] { return static_cast<std::size_t>(scanner.rest.data() - text.data()); };
  Requirement requirement;
  requirement.name = take_name(scanner, "the name");
  requirement.extras = take_extras(scanner);
  requirement.offset = offset();
  scanner.skip_space();
  if (scanner.skip("@")) {
    scanner.skip_space();
    requirement.offset = offset();
    requirement.url = scanner.until(" \t");
    if (requirement.url.empty()) throw Error("a URL must follow @");
  } else {
    const bool enclosed = scanner.skip("(");
    scanner.skip_space();
    const std::size_t start = offset();
    requirement.specifier = trim(scanner.until(";)"));
    if (enclosed && !scanner.skip(")")) throw Error("the version is not closed by )");
    if (!requirement.specifier.empty()) {
      if (requirement.specifier.find_first_of("=!<>~^") != 0)
        throw Error("a comparison such as == must follow the name");
      requirement.offset = start;
      parse_specifier(requirement.specifier);
    }
  }
  scanner.skip_space();
  if (scanner.skip(";")) {
    requirement.marker = trim(scanner.rest);
    if (requirement.marker.empty()) throw Error("a marker must follow ;");
    marker_holds(requirement.marker, {});
  } else if (!trim(scanner.rest).empty()) {
    throw Error(code(shorten(scanner.rest, 40)) + " is left over");
  }
  return requirement;
}

}  // namespace

Requirement parse_requirement(std::string_view text) {
  try {
    return scan_requirement(text);
  } catch (const Error& error) {
    throw Error(fmt::format("{} is no requirement: {}", code(shorten(trim(text), 80)), error.what()));
  }
}

std::vector<Requirement> parse_requirements(const std::vector<std::string>& lines) {
  std::vector<Requirement> requirements;
  for (const auto& line : lines) {
    try {
      requirements.push_back(parse_requirement(line));
    } catch (const Error&) {
      continue;
    }
  }
  return requirements;
}

}  // namespace abibot
