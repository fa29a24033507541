// Requirements and constraints files, as pip reads them.

#include "analyzers/base/text/text.hpp"
#include "bot/pins/pip.hpp"

namespace abibot {
namespace {

/// A `#` starts a comment only at the start of a line or after white space.
std::size_t requirements_comment(std::string_view line) {
  auto at = line.find('#');
  while (at != std::string_view::npos && at > 0 && line[at - 1] != ' ' && line[at - 1] != '\t') {
    at = line.find('#', at + 1);
  }
  return at;
}

}  // namespace

FilePins read_requirements(const PinFile& file, const Config& /*config*/) {
  FilePins result;
  PlacedText logical;
  const auto finish = [&] {
    if (trim(logical.text).empty()) logical = {};
    if (logical.text.empty()) return;
    attempt(result, {file.path, logical.locate(0).line}, [&] { add_requirements_line(result, logical); });
    logical = {};
  };
  int number = 0;
  for (const auto physical : split_lines(file.text)) {
    // No-break spaces come with text that is pasted from a web page. Two spaces keep the columns.
    const std::string spaced = replace_all(physical, "\xC2\xA0", "  ");
    const auto comment = requirements_comment(spaced);
    auto line = std::string_view(spaced).substr(0, comment);
    const bool continued = comment == std::string_view::npos && trim(line).ends_with('\\');
    if (continued) line = line.substr(0, line.rfind('\\'));
    logical.append(line, {file.path, ++number, 1});
    if (!continued) finish();
  }
  finish();
  return result;
}

}  // namespace abibot
