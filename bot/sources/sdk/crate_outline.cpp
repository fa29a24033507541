#include "bot/sources/sdk/crate_outline.hpp"

#include <fmt/format.h>

#include "abibot/binding.hpp"
#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/crate/build_script.hpp"
#include "bot/formats/cargo_features.hpp"
#include "bot/formats/reader.hpp"

namespace abibot {
namespace {

std::string path_in(std::string_view folder, std::string_view name) {
  return folder.empty() ? std::string(name) : fmt::format("{}/{}", folder, name);
}

std::optional<CargoManifest> manifest_at(std::string_view folder, const FileTree& files) {
  const auto file = files.find(path_in(folder, "Cargo.toml"));
  if (file == files.end()) return std::nullopt;
  try {
    return read_cargo_manifest({file->first, without_bom(file->second)}, Config()).cargo;
  } catch (const Error& error) {
    throw Error(fmt::format("the crate's {}: {}", file->first, error.what()), error.kind());
  }
}

CargoManifest workspace_above(std::string_view folder, const FileTree& files) {
  for (;; folder = folder_of(folder)) {
    const auto manifest = manifest_at(folder, files);
    if (manifest && manifest->is_workspace) return *manifest;
    if (folder.empty()) return {};
  }
}

}  // namespace

CrateOutline read_crate_outline(const std::string& folder, const FileTree& files) {
  const CargoManifest manifest = manifest_at(folder, files).value_or(CargoManifest());
  const CargoManifest workspace = workspace_above(folder, files);
  CrateOutline outline{manifest.links, manifest.features};
  for (const CargoDependency& dependency : manifest.dependencies) {
    const CargoDependency* shared = dependency.inherited ? workspace_dependency(workspace, dependency.key) : nullptr;
    if (!dependency.dev)
      outline.dependencies.push_back(shared != nullptr ? inherit_dependency(dependency, *shared) : dependency);
  }
  for (const auto& [path, text] : files) {
    outline.has_kernels = outline.has_kernels || path.ends_with(".cu");
    if (path.ends_with(".rs")) outline.variables.merge(deciding_variables(text));
  }
  return outline;
}

CrateOutline outline_of(const Cache& cache, const Crate& crate) {
  FileTree files;
  for (std::string_view above = crate.folder; !above.empty();) {
    const std::string path = path_in(above = folder_of(above), "Cargo.toml");
    if (auto text = crate.checkout->repository.read(crate.checkout->commit, path)) files[path] = *std::move(text);
  }
  const auto key =
      fmt::format("crate-outline/{}/{}/{}/{}", kBindingVersion, crate.key, crate.folder, sha256_hex(encode(files)));
  return decode<CrateOutline>(cache.remember_bytes(key, [&] {
    for (auto& [path, text] : crate.files()) {
      const bool is_script = path == "build.rs" || (path.starts_with("build/") && path.ends_with(".rs"));
      if (is_script || path == "Cargo.toml") files[path_in(crate.folder, path)] = std::move(text);
      if (path.ends_with(".cu")) files[path_in(crate.folder, path)];
    }
    return run_task({.name = "crate_outline", .request = encode(std::pair(crate.folder, files))});
  }));
}

}  // namespace abibot
