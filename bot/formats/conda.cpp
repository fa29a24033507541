// conda's environment files, and pixi.toml.

#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/config/yaml.hpp"
#include "bot/formats/dependency_table.hpp"
#include "bot/formats/toml.hpp"

namespace abibot {
namespace {

/// Adds `[channel::]name[ constraint]`, and notes what it says of Python and CUDA.
void add_conda_package(CondaEnvironment& environment, const PlacedText& written) {
  const std::size_t channel = written.text.find("::");
  const PlacedText package = written.substr(channel == std::string::npos ? 0 : channel + 2);
  const std::size_t end = std::min(package.text.find_first_of(" =<>!~["), package.text.size());
  const std::string name = lower(package.text.substr(0, end));
  std::string_view version = std::string_view(package.text).substr(end);
  version.remove_prefix(std::min(version.find_first_not_of(" ="), version.size()));
  const auto numbers = split(version.substr(0, version.find_first_not_of("0123456789.")), '.');
  const std::string release = numbers.size() > 1 && !numbers[1].empty()
                                  ? std::string(numbers[0]) + "." + std::string(numbers[1])
                                  : std::string(numbers[0]);
  if (name == "python" && contains(release, ".")) environment.python = release;
  const bool is_toolkit =
      has(std::array{"cuda", "cuda-version", "cuda-toolkit", "cudatoolkit"}, name) || name.ends_with("-cuda");
  if (is_toolkit && parse_unsigned(numbers[0]).value_or(0) >= 9 && (environment.cuda.empty() || name == "cuda-version"))
    environment.cuda = release;
  environment.packages.push_back(package);
}

/// The pin as a line of a requirements file.
PlacedText requirement_line(const Pin& pin) {
  const Location near{pin.location.file, pin.location.line};
  const std::string extras = pin.extras.empty() ? "" : "[" + join(pin.extras, ",") + "]";
  PlacedText line = computed_at(pin.path.empty() ? pin.name + extras : "./" + pin.path + extras, near);
  if (!pin.url.empty()) line.append(" @ " + pin.url, near);
  if (!pin.text.empty() && !contains("<>=!~", pin.text.substr(0, 1))) line.append("==", near);
  if (pin.url.empty() && pin.path.empty()) line.append(pin.text, pin.location);
  line.append("\n", near);
  if (!pin.index.index_url.empty()) line.append("--extra-index-url " + pin.index.index_url + "\n", near);
  return line;
}

void add_pixi_feature(CondaEnvironment& environment, const DataNode& feature, FilePins& result,
                      const std::string& file) {
  for (const DataNode* table :
       {&feature, &feature["target"]["unix"], &feature["target"]["linux"], &feature["target"]["linux-64"]}) {
    for (const DataNode& entry : (*table)["dependencies"].entries()) {
      const DataNode& version = entry.kind == DataNode::Kind::text ? entry : entry["version"];
      add_conda_package(environment, computed_at(entry.key + " " + version.scalar(), {file, entry.line}));
    }
    for (const Pin& pin : DependencyTable{file}.pins_in((*table)["pypi-dependencies"], result))
      environment.pip.append(requirement_line(pin));
  }
  if (environment.cuda.empty()) environment.cuda = feature["system-requirements"]["cuda"].scalar();
  const auto add_option = [&](const std::string& option, const DataNode& url) {
    if (url) environment.pip.append(option + " " + url.scalar() + "\n", {file, url.line});
  };
  add_option("--index-url", feature["pypi-options"]["index-url"]);
  for (const DataNode& url : feature["pypi-options"]["extra-index-urls"].items()) add_option("--extra-index-url", url);
}

}  // namespace

FilePins read_conda_environment(const PinFile& file, const Config& /*config*/) {
  FilePins result;
  // Other tools have files of these names too.
  if (!file.text.starts_with("dependencies:") && !contains(file.text, "\ndependencies:")) return result;
  const DataNode root = parse_yaml(file.text);
  const auto placed = [&](const DataNode& node) { return placed_at(node.text, {file.path, node.line, node.column}); };
  CondaEnvironment environment;
  if (root["dependencies"].kind != DataNode::Kind::list) return result;
  for (const DataNode& item : root["dependencies"].items()) {
    if (!item.text.empty()) add_conda_package(environment, placed(item));
    for (const DataNode& line : item["pip"].items()) {
      environment.pip.append(placed(line));
      environment.pip.append("\n", {file.path, line.line});
    }
  }
  if (!environment.packages.empty() || !environment.pip.text.empty()) result.conda.push_back(std::move(environment));
  return result;
}

FilePins read_pixi(const PinFile& file, const Config& /*config*/) {
  FilePins result;
  const DataNode root = parse_toml(file.text);
  const auto add = [&](const std::string& name, const DataNode& stated) {
    CondaEnvironment environment{name};
    if (stated["no-default-feature"].text != "true") add_pixi_feature(environment, root, result, file.path);
    for (const DataNode& feature : (stated.kind == DataNode::Kind::list ? stated : stated["features"]).items()) {
      add_pixi_feature(environment, root["feature"][feature.scalar()], result, file.path);
    }
    result.conda.push_back(std::move(environment));
  };
  add("", root["environments"]["default"]);
  for (const DataNode& stated : root["environments"].entries()) {
    if (stated.key != "default") add(stated.key, stated);
  }
  return result;
}

}  // namespace abibot
