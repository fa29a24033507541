#include "bot/environment/local/folder.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

#include <fmt/format.h>
#include <fts.h>

#include "analyzers/archive/metadata.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/environment/local/disk.hpp"
#include "bot/sources/cache.hpp"

namespace abibot {
namespace {

namespace fs = std::filesystem;

bool is_folder(const fs::path& path) {
  std::error_code absent;
  return fs::is_directory(path, absent);
}

std::string text_if_any(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent) ? read_file(path) : "";
}

Error unlistable(const fs::path& folder, const std::error_code& failure) {
  return Error(fmt::format("cannot list {}: {}", folder.string(), failure.message()));
}

std::vector<fs::path> entries_named(const fs::path& folder, std::string_view start, std::string_view end) {
  std::vector<fs::path> paths;
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure), last; !failure && entry != last; entry.increment(failure)) {
    const auto name = base_name(entry->path().native());
    if (name.starts_with(start) && name.ends_with(end)) paths.push_back(entry->path());
  }
  if (failure) throw unlistable(folder, failure);
  std::ranges::sort(paths);
  return paths;
}

Package installed_distribution(const fs::path& site, const fs::path& info) {
  const auto stem = info.stem().string();
  const auto dash = std::min(stem.rfind('-'), stem.size());
  Package package{.name = normalize_name(stem.substr(0, dash)),
                  .version = stem.substr(std::min(dash + 1, stem.size())),
                  .tags = metadata_field(text_if_any(info / "WHEEL"), "tag"),
                  .requires_dist = metadata_field(text_if_any(info / "METADATA"), "requires-dist"),
                  .key = local_file_key(info),
                  .root = site};
  std::string include;
  const auto record = text_if_any(info / "RECORD");
  for (const auto line : split_lines(without_bom(record))) {
    const auto path = line.starts_with('"') ? line.substr(1, line.find('"', 1) - 1) : line.substr(0, line.find(','));
    if (path.starts_with("..") || path.starts_with('/')) continue;
    if (const auto at = path.find('/');
        include.empty() && at != std::string_view::npos && path.substr(at).starts_with("/include/")) {
      include = site / path.substr(0, at) / "include";
    }
    std::error_code absent;
    if (may_be_elf(path) && fs::is_regular_file(site / path, absent)) package.files.try_emplace(std::string(path));
  }
  return connect_to_disk(std::move(package), include);
}

/// Those of a site-packages folder, an unpacked wheel or a virtual environment.
std::vector<Package> distributions_in(const fs::path& folder) {
  std::vector<fs::path> sites = {folder};
  if (!text_if_any(folder / "pyvenv.cfg").empty() && is_folder(folder / "lib")) {
    for (const auto& python : entries_named(folder / "lib", "python", "")) {
      if (is_folder(python / "site-packages")) sites.push_back(python / "site-packages");
    }
  }
  std::vector<Package> packages;
  for (const auto& site : sites) {
    for (const auto& info : entries_named(site, "", ".dist-info"))
      packages.push_back(installed_distribution(site, info));
  }
  return packages;
}

/// Adds those that an `.egg-info`, a folder or a file, describes. It lists none of their files.
void add_eggs(std::vector<Package>& packages, const fs::path& site) {
  for (const auto& info : entries_named(site, "", ".egg-info")) {
    const CoreMetadata metadata = core_metadata_fields(text_if_any(is_folder(info) ? info / "PKG-INFO" : info));
    if (metadata.name.empty() || metadata.version.empty()) continue;
    Package package{.name = normalize_name(metadata.name),
                    .version = metadata.version,
                    .requires_dist = metadata.requires_dist,
                    .key = local_file_key(info),
                    .root = site};
    if (std::ranges::find(packages, package.name, &Package::name) == packages.end())
      packages.push_back(connect_to_disk(std::move(package), {}));
  }
}

/// An environment has some 100,000 files, which `fts` lists faster than std::filesystem does.
PackageFiles binaries_below(const fs::path& folder) {
  std::string root = folder / "";
  const std::array<char*, 2> roots = {root.data()};
  const std::unique_ptr<FTS, int (*)(FTS*)> walk(
      fts_open(roots.data(), FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, nullptr), fts_close);
  if (!walk) throw system_error("cannot list " + folder.string());
  PackageFiles files;
  while (FTSENT* entry = fts_read(walk.get())) {
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR ||
        (entry->fts_info == FTS_NS && (entry->fts_level == FTS_ROOTLEVEL || entry->fts_errno != ENOENT)))
      throw unlistable(entry->fts_path, {entry->fts_errno, std::generic_category()});
    const std::string_view path = entry->fts_path;
    if (entry->fts_info == FTS_D && path.ends_with("/__pycache__")) fts_set(walk.get(), entry, FTS_SKIP);
    const bool by_name = may_be_elf(path);
    if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP || (!by_name && contains(base_name(path).substr(1), ".")))
      continue;
    std::error_code gone;
    const fs::file_status status = fs::symlink_status(path, gone);
    if (fs::is_regular_file(status) && (by_name || (status.permissions() & fs::perms::owner_exec) != fs::perms::none))
      files.try_emplace(std::string(path.substr(root.size())));
  }
  // At the end of a whole walk, `fts_read` clears it.
  if (errno != 0) throw system_error("cannot list " + folder.string());
  return files;
}

/// A link stays as it is named, since `$ORIGIN` is the folder that holds the link.
LocalPackages local_file(const fs::path& path) {
  const auto folder = fs::canonical(fs::absolute(path).parent_path());
  Package package{
      .name = path.filename(), .key = local_file_key(path), .root = folder, .files = {{path.filename(), {}}}};
  return {{connect_to_disk(std::move(package), {})}, {folder / path.filename()}};
}

Package folder_package(const fs::path& path) {
  const auto root = fs::canonical(path);
  // `lib` alone would not tell one provider from another.
  const auto name = root.filename() == "lib" || root.filename() == "lib64"
                        ? root.parent_path().filename() / root.filename()
                        : root.filename();
  return connect_to_disk({.name = name, .key = local_file_key(root), .root = root},
                         is_folder(root / "include") ? root / "include" : "");
}

}  // namespace

LocalPackages local_consumer(const fs::path& path) {
  if (!is_folder(path)) return local_file(path);
  Package rest = folder_package(path);
  rest.files = binaries_below(rest.root);
  LocalPackages local{distributions_in(rest.root)};
  for (const auto& package : local.packages) {
    for (const auto& file : package.files)
      rest.files.erase((fs::path(package.root) / file.first).lexically_relative(rest.root));
  }
  if (!rest.files.empty() || local.packages.empty()) local.packages.push_back(std::move(rest));
  return local;
}

std::vector<Package> packages_of_site(const fs::path& site) {
  std::vector<Package> packages = distributions_in(site);
  add_eggs(packages, site);
  PackageFiles rest = binaries_below(site);
  for (const auto& package : packages) {
    for (const auto& file : package.files) rest.erase(file.first);
  }
  for (const auto& [path, file] : rest) {
    const auto name = normalize_name(path.substr(0, path.find_first_of("/.")));
    auto owner = std::ranges::find(packages, name, &Package::name);
    if (owner == packages.end())
      owner =
          packages.insert(owner, connect_to_disk({.name = name, .key = local_file_key(site) + name, .root = site}, {}));
    owner->files.emplace(path, file);
  }
  return packages;
}

LocalPackages local_provider(const fs::path& path) {
  if (!is_folder(path)) return local_file(path);
  Package folder = folder_package(path);
  const fs::path root = folder.root;
  LocalPackages local{distributions_in(root), {root}};
  for (const char* name : {"lib", "lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"}) {
    if (is_folder(root / name)) local.library_path.push_back(root / name);
  }
  std::error_code absent;
  if (fs::exists(root / "bin/python3", absent)) local.interpreter = root / "bin/python3";
  local.packages.push_back(std::move(folder));
  return local;
}

}  // namespace abibot
