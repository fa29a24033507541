// The lock files that are read as a plain list of what is installed: Poetry's, PDM's, Pipenv's and pylock.toml.

#include <algorithm>

#include "analyzers/base/text/text.hpp"
#include "bot/config/yaml.hpp"
#include "bot/formats/dependency_table.hpp"
#include "bot/formats/toml.hpp"
#include "bot/version/marker.hpp"
#include "bot/version/python_version.hpp"

namespace abibot {
namespace {

Pin flat_lock_entry(const DataNode& package, const std::string& marker, const std::string& file) {
  const DataNode& version = package["version"];
  const DataNode& written = version ? version : package["name"];
  Pin pin{.name = normalize_name(package["name"].scalar()),
          .text = version.scalar(),
          .location = {file, written.line, written.column},
          .role = PinRole::lock};
  if (version && !parse_python_version(pin.text)) throw Error(code(pin.name) + " needs a version that follows PEP 440");
  marker_holds(marker, {});
  pin.marker = marker;
  return pin;
}

void set_locked_commit(Pin& pin, const std::string& url, const std::string& commit) {
  pin.url = (url.starts_with("git+") ? "" : "git+") + url;
  pin.revision = commit;
}

/// A list with gaps would refuse the wheels that it leaves out.
void set_locked_hashes(Pin& pin, std::vector<std::string> hashes) {
  if (std::ranges::all_of(hashes,
                          [](const std::string& hash) { return hash.starts_with("sha256:") && hash.size() > 7; }))
    pin.hashes = std::move(hashes);
}

std::vector<std::string> hashes_of_files(const DataNode& files) {
  std::vector<std::string> hashes;
  for (const DataNode& file : files.items()) hashes.push_back(lower(file["hash"].scalar()));
  return hashes;
}

bool is_in_group(const DataNode& package, std::string_view group) {
  return !package["groups"] || std::ranges::count(package["groups"].items(), group, &DataNode::text) > 0;
}

/// `read` gives nothing for an entry that a plain install leaves out.
FilePins flat_lock(const std::vector<DataNode>& entries, const std::string& file,
                   const std::function<std::optional<Pin>(const DataNode&)>& read) {
  FilePins result;
  PythonLock lock;
  for (const DataNode& entry : entries) {
    attempt(result, {file, entry.line}, [&] {
      if (auto pin = read(entry)) lock.packages.push_back({std::move(*pin)});
    });
  }
  result.lock = std::move(lock);
  return result;
}

}  // namespace

FilePins read_poetry_lock(const PinFile& file, const Config& /*config*/) {
  return flat_lock(
      parse_toml(file.text)["package"].items(), file.path, [&](const DataNode& package) -> std::optional<Pin> {
        if (package["category"].text == "dev" || !is_in_group(package, "main")) return std::nullopt;
        const DataNode& markers = package["markers"];
        Pin pin = flat_lock_entry(
            package, markers.kind == DataNode::Kind::map ? markers["main"].scalar() : markers.scalar(), file.path);
        const std::string& type = package["source"]["type"].scalar();
        const std::string& url = package["source"]["url"].scalar();
        if (type == "git") set_locked_commit(pin, url, package["source"]["resolved_reference"].scalar());
        if (type == "url") pin.url = url;
        if (type == "legacy") pin.index.index_url = unless_default_index(url);
        if (type == "directory" || type == "file") pin.path = url;
        set_locked_hashes(pin, hashes_of_files(package["files"]));
        return pin;
      });
}

FilePins read_pdm_lock(const PinFile& file, const Config& /*config*/) {
  return flat_lock(parse_toml(file.text)["package"].items(), file.path,
                   [&](const DataNode& package) -> std::optional<Pin> {
                     // An entry with extras repeats the plain one.
                     if (package["extras"] || !is_in_group(package, "default")) return std::nullopt;
                     Pin pin = flat_lock_entry(package, package["marker"].scalar(), file.path);
                     pin.url = package["url"].scalar();
                     pin.path = package["path"].scalar();
                     if (package["git"]) set_locked_commit(pin, package["git"].scalar(), package["revision"].scalar());
                     set_locked_hashes(pin, hashes_of_files(package["files"]));
                     return pin;
                   });
}

FilePins read_pylock(const PinFile& file, const Config& /*config*/) {
  return flat_lock(parse_toml(file.text)["packages"].items(), file.path,
                   [&](const DataNode& package) -> std::optional<Pin> {
                     const std::string& marker = package["marker"].scalar();
                     // A plain install asks for no extra, and only for the default group.
                     const bool by_choice = contains(marker, "in extras") || contains(marker, "in dependency_groups");
                     if (by_choice && !contains(marker, "default")) return std::nullopt;
                     Pin pin = flat_lock_entry(package, by_choice ? "" : marker, file.path);
                     pin.index.index_url = unless_default_index(package["index"].scalar());
                     pin.url = package["archive"]["url"].scalar();
                     pin.path = (package["directory"] ? package["directory"] : package["archive"])["path"].scalar();
                     if (package["vcs"])
                       set_locked_commit(pin, package["vcs"]["url"].scalar(), package["vcs"]["commit-id"].scalar());
                     std::vector<std::string> hashes;
                     for (const DataNode& wheel : package["wheels"].items())
                       hashes.push_back("sha256:" + lower(wheel["hashes"]["sha256"].scalar()));
                     set_locked_hashes(pin, std::move(hashes));
                     return pin;
                   });
}

FilePins read_pipfile_lock(const PinFile& file, const Config& /*config*/) {
  const DataNode root = parse_yaml(replace_all(file.text, "\t", " "));
  DependencyTable table{file.path};
  for (const DataNode& source : root["_meta"]["sources"].items())
    table.indexes[source["name"].scalar()] = source["url"].scalar();
  return flat_lock(root["default"].entries(), file.path, [&](const DataNode& entry) -> std::optional<Pin> {
    if (entry.kind != DataNode::Kind::map) throw Error(code(entry.key) + " must be an object");
    Pin pin = table.pins_of(entry).front();
    pin.role = PinRole::lock;
    pin.extras.clear();
    if (pin.text.starts_with("==")) {
      pin.text.erase(0, 2);
      if (pin.location.column > 0 && pin.url.empty()) pin.location.column += 2;
    }
    std::vector<std::string> hashes;
    for (const DataNode& hash : entry["hashes"].items()) hashes.push_back(lower(hash.scalar()));
    set_locked_hashes(pin, std::move(hashes));
    return pin;
  });
}

}  // namespace abibot
