// Requirements and constraints files, as pip reads them.

#include <algorithm>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/formats/requirement_pin.hpp"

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

/// Splits at white space outside quotes, and drops the quotes.
std::vector<PlacedText> option_words(const PlacedText& line) {
  std::vector<PlacedText> words;
  const std::string& text = line.text;
  for (auto at = text.find_first_not_of(" \t"); at != std::string::npos; at = text.find_first_not_of(" \t", at)) {
    PlacedText& word = words.emplace_back();
    while (at < text.size() && text[at] != ' ' && text[at] != '\t') {
      const bool quoted = text[at] == '"' || text[at] == '\'';
      const auto end = quoted ? text.find(text[at], at + 1) : std::min(text.find_first_of(" \t\"'", at), text.size());
      if (end == std::string::npos) throw Error("a quote is not closed");
      const std::size_t start = quoted ? at + 1 : at;
      word.append(line.substr(start, end - start));
      at = quoted ? end + 1 : end;
    }
  }
  return words;
}

void add_requirement(FilePins& file, const PlacedText& written, const InstallerArguments& arguments) {
  try {
    auto pin = requirement_pin(written);
    if (!pin) return file.unresolved.push_back(written);
    for (const InstallerOption& option : arguments.options) {
      const std::string hash = lower(option.value.text);
      if (option.name == "--hash" && hash.starts_with("sha256:")) pin->hashes.push_back(hash);
    }
    file.pins.push_back(std::move(*pin));
  } catch (const Error& error) {
    const Location start = written.locate(0);
    file.problems.push_back(
        {{start.file, start.line}, error.what(), Unchecked::Kind::malformed, refused_name(written.text)});
  }
}

void add_requirements_line(FilePins& file, const PlacedText& line) {
  const std::size_t options = trim(line.text).starts_with('-')
                                  ? 0
                                  : std::min({line.text.find(" --"), line.text.find("\t--"), line.text.size()});
  const InstallerArguments arguments = parse_installer_arguments(option_words(line.substr(options)));
  if (!arguments.fault.empty()) throw Error(arguments.fault);
  if (options > 0) return add_requirement(file, line.substr(0, options), arguments);
  for (const InstallerOption& option : arguments.options) {
    if (option.name == "--editable") {
      add_requirement(file, as_editable(option.value), {});
    } else {
      file.options.push_back(option);
    }
  }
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
