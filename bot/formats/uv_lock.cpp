// uv.lock.

#include "analyzers/base/text/text.hpp"
#include "bot/formats/dependency_table.hpp"
#include "bot/formats/reader.hpp"
#include "bot/formats/toml.hpp"
#include "bot/version/marker.hpp"
#include "bot/version/python_version.hpp"

namespace abibot {
namespace {

Pin locked_wheel(const DataNode& package, const std::string& file) {
  const DataNode& version = package["version"];
  Pin pin{
      PinKind::wheel, normalize_name(package["name"].scalar()), version.scalar(), {file, version.line, version.column}};
  pin.role = PinRole::lock;
  if (!parse_python_version(pin.text)) throw Error(code(pin.name) + " needs a version that follows PEP 440");

  const DataNode& source = package["source"];
  pin.index.index_url = unless_default_index(source["registry"].scalar());
  pin.url = source["git"] ? "git+" + source["git"].scalar() : source["url"].scalar();
  if (const auto commit = pin.url.find('#'); source["git"] && commit != std::string::npos) {
    pin.revision = pin.url.substr(commit + 1);
  }
  pin.path = source["path"].scalar();
  for (const DataNode& wheel : package["wheels"].items()) {
    const std::string hash = lower(wheel["hash"].scalar());
    // Some indexes give no hashes, and a list with gaps would refuse the wheels that it leaves out.
    if (!hash.starts_with("sha256:")) {
      pin.hashes.clear();
      break;
    }
    pin.hashes.push_back(hash);
  }
  std::vector<std::string> markers;
  for (const DataNode& marker : package["resolution-markers"].items()) markers.push_back(marker.scalar());
  pin.marker = join(markers, " or ");
  marker_holds(pin.marker, {});
  return pin;
}

std::string source_key(const DataNode& source) {
  return source.entries().empty() ? "" : source.entries().front().text;
}

std::vector<LockEdge> locked_edges(const DataNode& package) {
  std::vector<LockEdge> edges;
  const auto add = [&](const DataNode& list, const std::string& extra, const std::string& group) {
    for (const DataNode& item : list.items()) {
      LockEdge edge{normalize_name(item["name"].scalar()),
                    item["version"].scalar(),
                    source_key(item["source"]),
                    item["marker"].scalar(),
                    {},
                    extra,
                    group};
      marker_holds(edge.marker, {});
      for (const DataNode& asked : item["extra"].items()) edge.extras.push_back(normalize_name(asked.scalar()));
      edges.push_back(std::move(edge));
    }
  };
  add(package["dependencies"], "", "");
  for (const DataNode& extra : package["optional-dependencies"].entries()) add(extra, normalize_name(extra.key), "");
  for (const DataNode& group : package["dev-dependencies"].entries()) add(group, "", normalize_name(group.key));
  return edges;
}

}  // namespace

FilePins read_uv_lock(const PinFile& file, const Config& /*config*/) {
  FilePins result;
  const DataNode root = parse_toml(file.text);
  PythonLock lock{.has_edges = true, .check_command = "uv sync --locked", .update_command = "uv lock"};
  for (const DataNode& package : root["package"].items()) {
    attempt(result, {file.path, package.line}, [&] {
      const DataNode& source = package["source"];
      const DataNode& local = source["editable"]  ? source["editable"]
                              : source["virtual"] ? source["virtual"]
                                                  : source["directory"];
      Pin pin = local ? Pin{.name = normalize_name(package["name"].scalar()),
                            .location = {file.path, local.line, local.column},
                            .role = PinRole::lock,
                            .path = local.scalar()}
                      : locked_wheel(package, file.path);
      lock.packages.push_back(
          {std::move(pin), source_key(source), locked_edges(package), static_cast<bool>(source["virtual"])});
    });
  }
  result.lock = std::move(lock);
  return result;
}

}  // namespace abibot
