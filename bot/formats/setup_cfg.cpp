// setuptools' setup.cfg.

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/formats/requirement_pin.hpp"

namespace abibot {
namespace {

struct IniValue {
  std::string section;
  std::string key;
  std::vector<PlacedText> lines;
};

std::vector<IniValue> ini_values(const PinFile& file) {
  std::vector<IniValue> values;
  std::string section;
  int number = 0;
  for (const std::string_view line : split_lines(file.text)) {
    ++number;
    std::string_view text = trim(line.substr(0, line.find(" #")));
    if (text.empty() || text[0] == '#' || text[0] == ';') continue;
    const bool goes_on = text.data() != line.data() && !values.empty() && values.back().section == section;
    if (!goes_on && text[0] == '[') {
      section = text.substr(1, text.find(']') - 1);
      continue;
    }
    if (!goes_on) {
      const std::size_t sign = std::min(text.find_first_of("=:"), text.size() - 1);
      values.push_back({section, normalize_name(trim(text.substr(0, sign)))});
      text = trim(text.substr(sign + 1));
    }
    if (!text.empty())
      values.back().lines.push_back(
          placed_at(text, {file.path, number, static_cast<int>(text.data() - line.data()) + 1}));
  }
  return values;
}

PinGroup setup_cfg_requirements(const IniValue& value, FilePins& result) {
  PinGroup group;
  for (const PlacedText& line : value.lines) {
    if (line.text.starts_with("file:")) {
      for (const auto name : split(std::string_view(line.text).substr(5), ','))
        group.options.push_back({"--requirement", computed_at(trim(name), line.locate(0))});
    } else if (!line.text.starts_with("%(")) {
      attempt(result, {line.locate(0).file, line.locate(0).line}, [&] {
        if (auto pin = requirement_pin(line)) group.pins.push_back(std::move(*pin));
      });
    }
  }
  return group;
}

}  // namespace

FilePins read_setup_cfg(const PinFile& file, const Config& /*config*/) {
  FilePins result;
  PythonProject project{.complete = false};
  for (const IniValue& value : ini_values(file)) {
    const std::string first = value.lines.empty() ? "" : value.lines.front().text;
    if (value.section == "metadata" && value.key == "name") project.name = normalize_name(first);
    if (value.section == "options" && value.key == "python-requires") project.requires_python = first;
    if (value.section == "options.extras_require")
      result.sections.push_back({setup_cfg_requirements(value, result), value.key});
    if (value.section == "options" && value.key == "install-requires") {
      const PinGroup group = setup_cfg_requirements(value, result);
      extend(result.pins, group.pins);
      extend(result.options, group.options);
      project.complete = true;
    }
  }
  // Many of these files hold only the settings of linters.
  if (project.complete || !project.name.empty()) result.project = std::move(project);
  return result;
}

}  // namespace abibot
