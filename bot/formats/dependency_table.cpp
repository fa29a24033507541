#include "bot/formats/dependency_table.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/formats/requirement_pin.hpp"
#include "bot/version/marker.hpp"
#include "bot/version/requirement.hpp"

namespace abibot {
namespace {

/// `^1.2.3` keeps the first number that is not zero, and `~1.2.3` the first two.
std::string compatible_range(std::string_view clause) {
  const std::string_view version = trim(clause.substr(1));
  std::vector<std::uint64_t> numbers;
  for (const auto part : split(version, '.')) {
    const auto number = parse_unsigned(part.substr(0, part.find_first_not_of("0123456789")));
    if (!number) break;
    numbers.push_back(*number);
  }
  if (numbers.empty()) throw Error(code(shorten(clause, 80)) + " is no version constraint");
  const auto first =
      static_cast<std::size_t>(std::ranges::find_if(numbers, [](auto n) { return n != 0; }) - numbers.begin());
  numbers.resize(std::min((clause[0] == '^' ? first : 1) + 1, numbers.size()));
  ++numbers.back();
  return fmt::format(">={},<{}", version, fmt::join(numbers, "."));
}

std::string python_marker(std::string_view constraint) {
  const std::string specifier = specifier_of_constraint(constraint);
  std::string marker;
  for (const auto clause : split(specifier, ',')) {
    const std::size_t digit = trim(clause).find_first_of("0123456789");
    if (digit == std::string_view::npos) continue;
    const std::string_view sign = digit == 0 ? "==" : trim(trim(clause).substr(0, digit));
    marker = both_markers(marker, fmt::format("python_version {} '{}'", sign, trim(clause).substr(digit)));
  }
  return marker;
}

std::string marker_of_entry(const DataNode& entry) {
  std::string marker = both_markers(entry["markers"].scalar(), python_marker(entry["python"].scalar()));
  if (entry["platform"]) marker = both_markers(marker, "sys_platform == '" + entry["platform"].scalar() + "'");
  for (const char* name : {"sys_platform", "platform_machine", "platform_system", "os_name"}) {
    if (entry[name]) marker = both_markers(marker, fmt::format("{} {}", name, entry[name].scalar()));
  }
  marker_holds(marker, {});
  return marker;
}

}  // namespace

std::string specifier_of_constraint(std::string_view constraint) {
  constraint = trim(constraint.substr(constraint.rfind('|') + 1));
  if (constraint.find_first_of("^~*") == std::string_view::npos && !contains(constraint, " "))
    return std::string(constraint);
  // Clauses are set off by commas or spaces, and a space may also follow an operator.
  std::vector<std::string> clauses;
  const std::string spaced = replace_all(constraint, ",", " ");
  for (const auto word : split_words(spaced)) {
    if (clauses.empty() || clauses.back().find_first_not_of("<>=!~^") != std::string::npos) clauses.emplace_back();
    clauses.back() += word;
  }
  std::erase(clauses, "*");
  for (std::string& clause : clauses) {
    if (clause[0] == '^' || (clause[0] == '~' && !clause.starts_with("~="))) clause = compatible_range(clause);
    if (clause.find_first_of("<>=!~") == std::string::npos) clause.insert(0, "==");
  }
  return join(clauses, ",");
}

std::string unless_default_index(const std::string& url) {
  return url.starts_with("https://pypi.org/simple") || url.starts_with("https://pypi.python.org/simple") ? "" : url;
}

std::vector<Pin> DependencyTable::pins_of(const DataNode& entry) const {
  std::vector<Pin> pins;
  for (const DataNode& one : entry.kind == DataNode::Kind::list ? entry.children : std::vector{entry}) {
    const DataNode& version = one.kind == DataNode::Kind::text ? one : one["version"];
    Pin pin{.name = normalize_name(entry.key),
            .text = specifier_of_constraint(version.scalar()),
            .marker = marker_of_entry(one)};
    parse_requirement(pin.name + (pin.text.empty() || contains("<>=!~", pin.text.substr(0, 1)) ? "" : "==") + pin.text);
    const DataNode& address = one["git"] ? one["git"] : one["url"] ? one["url"] : one["file"];
    const DataNode& revision = one["rev"]   ? one["rev"]
                               : one["ref"] ? one["ref"]
                               : one["tag"] ? one["tag"]
                                            : one["branch"];
    pin.url = (one["git"] && !address.scalar().starts_with("git+") ? "git+" : "") + address.scalar();
    pin.revision = revision.scalar();
    if (revision) pin.url += "@" + pin.revision;
    pin.path = one["path"].scalar();
    const DataNode& written = revision ? revision : address ? address : version ? version : one;
    pin.location = {file, written.line, &written == &version && pin.text != version.text ? 0 : written.column};
    for (const DataNode& extra : one["extras"].items()) pin.extras.push_back(normalize_name(extra.scalar()));
    const std::string& index = (one["source"] ? one["source"] : one["index"]).scalar();
    const auto named = indexes.find(index);
    pin.index.index_url = unless_default_index(named != indexes.end()   ? named->second
                                               : contains(index, "://") ? index
                                                                        : "");
    pins.push_back(std::move(pin));
  }
  return pins;
}

std::vector<Pin> DependencyTable::pins_in(const DataNode& table, FilePins& result) const {
  std::vector<Pin> pins;
  for (const DataNode& entry : table.entries()) {
    if (lower(entry.key) != "python") attempt(result, {file, entry.line}, [&] { extend(pins, pins_of(entry)); });
  }
  return pins;
}

}  // namespace abibot
