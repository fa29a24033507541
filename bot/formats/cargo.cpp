// Cargo.toml and Cargo.lock.

#include <algorithm>
#include <array>

#include "analyzers/base/text/text.hpp"
#include "bot/formats/reader.hpp"
#include "bot/formats/toml.hpp"
#include "bot/version/cargo_version.hpp"

namespace abibot {
namespace {

/// Whether the key of a `[target]` table names only other systems than Linux.
bool is_foreign_platform(std::string_view key) {
  constexpr std::array kSystems = {"windows", "macos", "apple", "\"ios\"", "android", "wasm"};
  return !contains(key, "not(") && !contains(key, "linux\"") && !contains(key, "unix") &&
         std::ranges::any_of(kSystems, [&](const char* system) { return contains(key, system); });
}

std::vector<std::string> texts_of(const DataNode& list) {
  std::vector<std::string> texts;
  texts.reserve(list.children.size());
  for (const DataNode& item : list.children) texts.push_back(item.text);
  return texts;
}

class ManifestReader {
 public:
  ManifestReader(const PinFile& file, const Config& config) : path_(file.path), config_(config) {}

  FilePins read(const DataNode& root) {
    CargoManifest manifest{.package = root["package"]["name"].scalar(), .links = root["package"]["links"].text};
    for (const DataNode& feature : root["features"].children) manifest.features[feature.key] = texts_of(feature);
    if (const auto& folder = root["package"]["workspace"]) manifest.workspace_folder = from_root(folder);
    add_dependency_tables(manifest, root);
    for (const DataNode& platform : root["target"].entries()) add_dependency_tables(manifest, platform);

    const DataNode& workspace = root["workspace"];
    manifest.is_workspace = static_cast<bool>(workspace);
    for (const auto& [key, folders] : {std::pair("members", &manifest.members),
                                       {"default-members", &manifest.default_members},
                                       {"exclude", &manifest.excluded}}) {
      for (const DataNode& item : workspace[key].items()) {
        if (const auto folder = from_root(item)) folders->push_back(*folder);
      }
    }
    manifest.workspace_dependencies = dependencies(workspace["dependencies"]);

    for (const DataNode& registry : root["patch"].entries()) {
      for (CargoDependency& patch : dependencies(registry)) {
        patch.pin.role = PinRole::patch;
        const bool catalogued = config_.library_of_crate(patch.pin.name) != nullptr;
        (catalogued ? result_.pins : manifest.other_patches).push_back(std::move(patch.pin));
      }
    }
    result_.cargo = std::move(manifest);
    return std::move(result_);
  }

 private:
  std::optional<std::string> from_root(const DataNode& folder) const {
    return folder.scalar().starts_with('/') ? std::nullopt : resolve_path(folder_of(path_), folder.scalar());
  }

  void add_dependency_tables(CargoManifest& manifest, const DataNode& parent) {
    for (const std::string_view table :
         {"dependencies", "build-dependencies", "build_dependencies", "dev-dependencies", "dev_dependencies"}) {
      for (CargoDependency& dependency : dependencies(parent[table])) {
        dependency.dev = table.starts_with("dev");
        dependency.foreign = is_foreign_platform(parent.key);
        manifest.dependencies.push_back(std::move(dependency));
      }
    }
  }

  std::vector<CargoDependency> dependencies(const DataNode& table) {
    std::vector<CargoDependency> found;
    for (const DataNode& entry : table.entries()) {
      attempt(result_, {path_, entry.line}, [&] {
        if (auto dependency = read_dependency(entry)) found.push_back(std::move(*dependency));
      });
    }
    return found;
  }

  std::optional<CargoDependency> read_dependency(const DataNode& entry) const {
    CargoDependency dependency{
        .key = entry.key,
        .inherited = entry["workspace"].text == "true",
        .optional = entry["optional"].text == "true",
        .other_registry = static_cast<bool>(entry["registry"]),
        .default_features = entry["default-features"].text != "false" && entry["default_features"].text != "false",
        .features = texts_of(entry["features"])};
    // Beside `workspace = true`, the key can only bring back the defaults that the workspace turns off.
    if (dependency.inherited) dependency.default_features = entry["default-features"].text == "true";
    Pin& pin = dependency.pin;
    pin.kind = PinKind::crate;
    pin.name = entry["package"] ? entry["package"].scalar() : entry.key;
    const bool catalogued = config_.library_of_crate(pin.name) != nullptr;

    const DataNode& version = entry.kind == DataNode::Kind::map ? entry["version"] : entry;
    const DataNode& revision = entry["rev"] ? entry["rev"] : entry["tag"] ? entry["tag"] : entry["branch"];
    const DataNode& place = version ? version : revision ? revision : entry["path"] ? entry["path"] : entry;
    pin.text = catalogued ? version.scalar() : version.text;
    pin.location = {path_, place.line, place.column};
    pin.url = catalogued ? entry["git"].scalar() : entry["git"].text;
    pin.revision = catalogued ? revision.scalar() : revision.text;
    if (const DataNode& folder = entry["path"]) {
      const auto inside = from_root(folder);
      if (!inside && catalogued) throw Error("the path of " + code(pin.name) + " leads out of the repository");
      if (!inside) return std::nullopt;
      pin.path = inside->empty() ? "." : *inside;
    }
    if (catalogued) parse_cargo_requirement(pin.text);
    return dependency;
  }

  const std::string& path_;
  const Config& config_;
  FilePins result_;
};

Pin locked_crate(const DataNode& package, const std::string& file) {
  const DataNode& version = package["version"];
  Pin pin{PinKind::crate, package["name"].scalar(), version.scalar(), {file, version.line, version.column}};
  pin.role = PinRole::lock;
  // A git source is `git+URL?tag=NAME#COMMIT`.
  if (const std::string& source = package["source"].scalar(); source.starts_with("git+")) {
    pin.url = source.substr(4, source.find_first_of("?#") - 4);
    pin.revision = source.substr(std::min(source.find('#'), source.size() - 1) + 1);
  }
  if (const DataNode& checksum = package["checksum"]) pin.hashes.push_back("sha256:" + lower(checksum.scalar()));
  return pin;
}

/// The rev, tag or branch that a git source was resolved from.
std::string locked_git_request(std::string_view source) {
  const auto query = source.substr(0, source.find('#'));
  const auto sign = query.find('=', query.find('?'));
  return sign == std::string_view::npos ? "" : percent_decode(query.substr(sign + 1));
}

}  // namespace

FilePins read_cargo_manifest(const PinFile& file, const Config& config) {
  return ManifestReader(file, config).read(parse_toml(file.text));
}

FilePins read_cargo_lock(const PinFile& file, const Config& config) {
  FilePins result;
  const DataNode root = parse_toml(file.text);
  for (const DataNode& package : root["package"].items()) {
    attempt(result, {file.path, package.line}, [&] {
      const std::string& source = package["source"].scalar();
      LockedCrate crate{locked_crate(package, file.path), source.starts_with("git+") ||
                                                              contains(source, "crates.io-index") ||
                                                              contains(source, "index.crates.io")};
      const Pin& pin = crate.pin;
      if (config.library_of_crate(pin.name) != nullptr) {
        if (!parse_cargo_version(pin.text)) throw Error(code(pin.name) + " needs a version with three numbers");
        result.pins.push_back(pin);
        if (!pin.url.empty()) result.git_requests[pin.revision] = locked_git_request(source);
      }
      for (const DataNode& dependency : package["dependencies"].items()) {
        const auto words = split_words(dependency.scalar());
        if (!words.empty())
          crate.dependencies.push_back({std::string(words[0]), std::string(words.size() > 1 ? words[1] : "")});
      }
      if (source.empty()) {
        LockedProject& project = result.locked_projects.emplace_back(LockedProject{pin.name, crate.dependencies});
        std::erase_if(project.dependencies,
                      [&](const auto& dependency) { return config.library_of_crate(dependency.name) == nullptr; });
      }
      result.locked_crates.push_back(std::move(crate));
    });
  }
  return result;
}

}  // namespace abibot
