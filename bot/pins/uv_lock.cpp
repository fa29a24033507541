// uv.lock.

#include "analyzers/base/text/text.hpp"
#include "bot/pins/reader.hpp"
#include "bot/pins/toml.hpp"
#include "bot/version/marker.hpp"
#include "bot/version/python_version.hpp"

namespace abibot {
namespace {

/// uv records this for a package that no index was named for, so the configured sources stand in for it.
constexpr std::string_view kUvDefaultIndex = "https://pypi.org/simple";

Pin locked_wheel(const DataNode& package, const std::string& file) {
  const DataNode& version = package["version"];
  Pin pin{
      PinKind::wheel, normalize_name(package["name"].scalar()), version.scalar(), {file, version.line, version.column}};
  pin.role = PinRole::lock;
  if (!parse_python_version(pin.text)) throw Error(code(pin.name) + " needs a version that follows PEP 440");

  const DataNode& source = package["source"];
  if (!source["registry"].scalar().starts_with(kUvDefaultIndex)) pin.index.index_url = source["registry"].text;
  pin.url = source["git"] ? "git+" + source["git"].scalar() : source["url"].scalar();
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

LockedProject locked_python_project(const DataNode& package, const std::string& folder) {
  LockedProject project{normalize_name(package["name"].scalar()), folder};
  const auto add = [&](const DataNode& list, const std::string& extra) {
    for (const DataNode& item : list.items()) {
      project.dependencies.push_back({normalize_name(item["name"].scalar()), item["version"].scalar(), extra});
    }
  };
  add(package["dependencies"], "");
  for (const DataNode& extra : package["optional-dependencies"].entries()) add(extra, normalize_name(extra.key));
  return project;
}

}  // namespace

FilePins read_uv_lock(const PinFile& file, const Config& /*config*/) {
  FilePins result;
  const DataNode root = parse_toml(file.text);
  for (const DataNode& package : root["package"].items()) {
    attempt(result, {file.path, package.line}, [&] {
      const DataNode& source = package["source"];
      const DataNode& local = source["editable"]  ? source["editable"]
                              : source["virtual"] ? source["virtual"]
                                                  : source["directory"];
      if (!local) {
        result.pins.push_back(locked_wheel(package, file.path));
      } else if (const auto folder = resolve_path(folder_of(file.path), local.scalar())) {
        result.locked_projects.push_back(locked_python_project(package, *folder));
      }
    });
  }
  return result;
}

}  // namespace abibot
