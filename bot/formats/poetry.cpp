// The tables of Poetry and PDM in a pyproject.toml, and Pipenv's Pipfile.

#include <algorithm>
#include <set>

#include "analyzers/base/text/text.hpp"
#include "bot/formats/dependency_table.hpp"
#include "bot/formats/toml.hpp"

namespace abibot {
namespace {

DependencyTable table_with_sources(const DataNode& sources, const std::string& file) {
  DependencyTable table{file};
  for (const DataNode& source : sources.items()) table.indexes[source["name"].scalar()] = source["url"].scalar();
  return table;
}

void add_source_option(FilePins& result, const DataNode& source, const char* option, const std::string& file) {
  const DataNode& url = source["url"];
  if (unless_default_index(url.scalar()).empty()) return;
  result.options.push_back(
      {option, placed_at(url.text, {file, url.line, url.column}), InstallerOption::Origin::configuration});
}

/// Beside a `[project]` table that lists the dependencies, Poetry's own only say where they come from.
void take_poetry_sources(FilePins& result, const std::vector<Pin>& stated) {
  std::map<std::string, const Pin*> sources;
  for (const Pin& pin : stated) sources[pin.name] = &pin;
  for_each_pin(result, [&](Pin& pin) {
    const auto found = sources.find(pin.name);
    if (found == sources.end()) return;
    pin.index = found->second->index;
    if (pin.path.empty()) pin.path = found->second->path;
  });
}

}  // namespace

void add_poetry_tables(FilePins& result, const DataNode& root, const std::string& file) {
  const DataNode& poetry = root["tool"]["poetry"];
  if (!poetry) return;
  const DependencyTable table = table_with_sources(poetry["source"], file);
  for (const DataNode& source : poetry["source"].items()) {
    if (source["priority"].text != "explicit") add_source_option(result, source, "--extra-index-url", file);
  }
  const DataNode& dependencies = poetry["dependencies"];
  std::vector<Pin> pins = table.pins_in(dependencies, result);
  if (root["project"]["dependencies"]) {
    take_poetry_sources(result, pins);
  } else {
    if (!result.project) result.project = {normalize_name(poetry["name"].scalar())};
    result.project->complete = true;
    if (dependencies["python"])
      result.project->requires_python = specifier_of_constraint(dependencies["python"].scalar());
    for (const DataNode& extra : poetry["extras"].entries()) {
      std::set<std::string> names;
      for (const DataNode& name : extra.items()) names.insert(normalize_name(name.scalar()));
      Section& section = result.sections.emplace_back(Section{{}, normalize_name(extra.key)});
      std::ranges::copy_if(pins, std::back_inserter(section.pins),
                           [&](const Pin& pin) { return names.contains(pin.name); });
    }
    std::set<std::string> optional;
    for (const DataNode& entry : dependencies.entries()) {
      const DataNode& first =
          entry.kind == DataNode::Kind::list && !entry.children.empty() ? entry.children.front() : entry;
      if (first["optional"].text == "true") optional.insert(normalize_name(entry.key));
    }
    for (Pin& pin : pins) (optional.contains(pin.name) ? result.listed : result.pins).push_back(std::move(pin));
  }
  for (const DataNode& group : poetry["group"].entries()) {
    result.groups.push_back({{table.pins_in(group["dependencies"], result)}, normalize_name(group.key)});
  }
  if (poetry["dev-dependencies"]) result.groups.push_back({{table.pins_in(poetry["dev-dependencies"], result)}, "dev"});
}

void add_pdm_sources(FilePins& result, const DataNode& root, const std::string& file) {
  for (const DataNode& source : root["tool"]["pdm"]["source"].items()) {
    const char* option = source["type"].text == "find_links" ? "--find-links"
                         : source["name"].text == "pypi"     ? "--index-url"
                                                             : "--extra-index-url";
    add_source_option(result, source, option, file);
  }
}

FilePins read_pipfile(const PinFile& file, const Config& /*config*/) {
  const DataNode root = parse_toml(file.text);
  const DependencyTable table = table_with_sources(root["source"], file.path);
  FilePins result;
  if (!root["source"].items().empty())
    add_source_option(result, root["source"].items().front(), "--index-url", file.path);
  result.pins = table.pins_in(root["packages"], result);
  result.groups.push_back({{table.pins_in(root["dev-packages"], result)}, "dev"});
  const std::string& python = root["requires"]["python_version"].scalar();
  result.project = {"", python.empty() ? "" : "==" + python + ".*"};
  return result;
}

}  // namespace abibot
