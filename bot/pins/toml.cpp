#include "bot/pins/toml.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#define TOML_ENABLE_UNRELEASED_FEATURES 1
#define TOML_ENABLE_FORMATTERS 0
// Malformed input reaches some of the library's assertions and assumptions before it reaches the error message.
#define TOML_ASSERT(condition) static_cast<void>(0)
#pragma push_macro("NDEBUG")
#undef NDEBUG
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

#include "analyzers/support/text.hpp"

namespace abibot {
namespace {

/// The offset just past the string that starts at `at`.
std::size_t toml_string_end(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const auto delimiter = text.substr(at, text.substr(at, 3) == std::string(3, quote) ? 3 : 1);
  for (at += delimiter.size(); at < text.size() && (text[at] != quote || !text.substr(at).starts_with(delimiter));
       ++at) {
    if (quote == '"' && text[at] == '\\') ++at;
  }
  // A long string may end in up to two quotes of its own.
  return std::min(delimiter.size() == 3 ? text.find_first_not_of(quote, at) : at + 1, text.size());
}

/// toml++ recurses once for each part of a dotted key, and has no limit for that.
void refuse_long_keys(std::string_view text) {
  std::size_t dots = 0;
  for (std::size_t at = 0; at < text.size();) {
    const char letter = text[at];
    if (letter == '\n' || letter == ',' || letter == '=') dots = 0;
    if (letter == '.' && ++dots == kTomlKeyPartLimit) {
      throw LineError(static_cast<int>(std::ranges::count(text.substr(0, at), '\n')) + 1,
                      fmt::format("a key has more than {} parts", kTomlKeyPartLimit));
    }
    at = letter == '#' ? text.find('\n', at) : letter == '"' || letter == '\'' ? toml_string_end(text, at) : at + 1;
  }
}

class TomlConverter {
 public:
  explicit TomlConverter(std::string_view text) : lines_(split_lines(text)) {}

  DataNode convert(const toml::node& node, std::size_t depth) const {
    DataNode result{.line = static_cast<int>(node.source().begin.line)};
    if (depth > kTomlDepthLimit)
      throw LineError(result.line, fmt::format("it is nested deeper than {}", kTomlDepthLimit));
    if (const auto* table = node.as_table()) {
      result.kind = DataNode::Kind::map;
      result.children.reserve(table->size());
      for (const auto& [key, value] : *table) {
        DataNode& entry = result.children.emplace_back(convert(value, depth + 1));
        entry.key = key.str();
        entry.key_line = static_cast<int>(key.source().begin.line);
      }
    } else if (const auto* array = node.as_array()) {
      result.kind = DataNode::Kind::list;
      result.children.reserve(array->size());
      for (const auto& item : *array) result.children.push_back(convert(item, depth + 1));
    } else {
      fill_scalar(result, node);
    }
    return result;
  }

 private:
  void fill_scalar(DataNode& result, const toml::node& node) const {
    const toml::source_region& region = node.source();
    const auto line = region.begin.line - 1 < lines_.size() ? lines_[region.begin.line - 1] : std::string_view();
    // toml++ counts columns in code points.
    std::size_t start = 0;
    for (toml::source_index column = 1; column < region.begin.column && start < line.size(); ++column) {
      ++start;
      while (start < line.size() && (static_cast<unsigned char>(line[start]) & 0xC0) == 0x80) ++start;
    }
    result.kind = DataNode::Kind::text;
    if (const auto* string = node.as_string()) {
      result.text = string->get();
      const bool multi_line = line.substr(start, 3) == R"(""")" || line.substr(start, 3) == "'''";
      start += multi_line ? 3 : 1;
      if (multi_line && start >= line.size()) {
        ++result.line;
        start = 0;
      }
    } else {
      result.text = line.substr(start, line.find_first_of(" \t,]}#", start) - start);
    }
    result.column = static_cast<int>(start) + 1;
  }

  std::vector<std::string_view> lines_;
};

}  // namespace

DataNode parse_toml(std::string_view text) {
  refuse_long_keys(text);
  try {
    return TomlConverter(text).convert(toml::parse(text), 0);
  } catch (const toml::parse_error& error) {
    throw LineError(static_cast<int>(error.source().begin.line),
                    "it is not valid TOML: " + replace_all(error.description(), "Error while parsing ", "in the "));
  }
}

}  // namespace abibot
