#include "analyzers/image/image_package.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "analyzers/archive/metadata.hpp"
#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/image/compression.hpp"

namespace abibot {
namespace {

/// Reads extents, and keeps the last bundle, in which the next file often lies.
class BundleReader {
 public:
  explicit BundleReader(const ImageContents& contents) : contents_(contents) {}

  /// Valid until the next call.
  std::string_view read(const ImageFile& file) {
    if (file.extent.size == 0) return {};
    if (const std::pair wanted(file.layer, file.extent.bundle); loaded_ != wanted) {
      bytes_ = expand_facts(contents_.bundle(file.layer, file.extent.bundle));
      loaded_ = wanted;
    }
    return std::string_view(bytes_).substr(std::min<std::size_t>(file.extent.offset, bytes_.size()), file.extent.size);
  }

 private:
  const ImageContents& contents_;
  std::optional<std::pair<std::size_t, std::uint32_t>> loaded_;
  std::string bytes_;
};

std::vector<ElfReading> read_image_binaries(const ImageContents& contents, const std::vector<std::string>& paths) {
  BundleReader bundles(contents);
  std::vector<ElfReading> readings(paths.size());
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const ImageFile* file = contents.tree.find(paths[i]);
    if (file == nullptr) continue;
    if (file->kind == LayerFile::Kind::broken) readings[i] = {nullptr, file->text, file->problem().kind()};
    if (file->kind == LayerFile::Kind::elf) {
      readings[i].facts = std::make_shared<ElfFacts>(decode<ElfFacts>(bundles.read(*file)));
    }
  }
  return readings;
}

/// Only regular files are written, under paths that were normalised when their layer was read.
std::filesystem::path unpack_headers(const ImageContents& contents, const std::string& include,
                                     const std::string& key) {
  const auto folder = contents.folder("image-headers/" + key);
  const FileLock lock(folder / "lock");
  if (std::filesystem::exists(folder / "complete")) return folder / "include";
  BundleReader bundles(contents);
  contents.tree.for_each_below(include, [&](const auto& entry) {
    if (entry.second.kind != LayerFile::Kind::stored) return;
    write_file(folder / "include" / entry.first.substr(include.size() + 1), bundles.read(entry.second));
  });
  write_file(folder / "complete", "");
  return folder / "include";
}

std::vector<std::string> tags_of_wheel_file(std::string_view text) {
  std::vector<std::string> tags;
  for (const auto& compressed : metadata_field(text, "tag")) {
    const auto parts = split(compressed, '-');
    if (parts.size() != 3) continue;
    const auto pythons = split(parts[0], '.');
    const auto abis = split(parts[1], '.');
    const auto platforms = split(parts[2], '.');
    constexpr std::size_t kMostTags = 256;
    for (std::size_t i = 0; i < pythons.size() * abis.size() * platforms.size() && tags.size() < kMostTags; ++i) {
      tags.push_back(fmt::format("{}-{}-{}", pythons[i / platforms.size() / abis.size()],
                                 abis[i / platforms.size() % abis.size()], platforms[i % platforms.size()]));
    }
  }
  return tags;
}

/// Paths from site-packages, of which those that end in `/` stand for all that is below them. System installers write
/// no RECORD.
std::vector<std::string> claimed_paths(const ImageTree& tree, const std::string& info, const std::string& name) {
  std::vector<std::string> paths;
  if (tree.find(info + "/RECORD") != nullptr) {
    extend(paths, split_lines(tree.text(info + "/RECORD")));
    return paths;
  }
  for (const auto module : split_words(tree.text(info + "/top_level.txt"))) paths.push_back(std::string(module) + "/");
  if (paths.empty()) paths.push_back(replace_all(name, "-", "_") + "/");
  return paths;
}

PackageFile as_package_file(const ImageFile& file) {
  return {file.kind == LayerFile::Kind::link ? file.text : "", file.size};
}

}  // namespace

ImagePackages::ImagePackages(std::shared_ptr<const ImageContents> contents)
    : contents_(std::move(contents)),
      read_elf_(remembering([all = contents_](const auto& paths) { return read_image_binaries(*all, paths); })) {}

std::shared_ptr<const ElfFacts> ImagePackages::facts(const std::string& path) const {
  return read_elf_({path}).front().facts;
}

Package ImagePackages::distribution(const std::string& site, const std::string& info) const {
  const ImageTree& tree = contents_->tree;
  const std::string folder = join_path(site, info);
  const ImageFile* file = tree.find(folder + "/METADATA");
  if (file == nullptr) file = tree.find(folder + "/PKG-INFO");
  if (file == nullptr) file = tree.find(folder);
  if (file == nullptr || file->kind != LayerFile::Kind::text) {
    throw file != nullptr && file->kind == LayerFile::Kind::broken ? file->problem() : Error("it has no METADATA file");
  }
  auto metadata = decode<CoreMetadata>(file->text);
  Package package{.name = normalize_name(metadata.name),
                  .version = std::move(metadata.version),
                  .tags = tags_of_wheel_file(tree.text(folder + "/WHEEL")),
                  .requires_dist = std::move(metadata.requires_dist),
                  .key = contents_->layer_keys.at(file->layer) + "/" + folder,
                  .root = "/" + site};

  for (const auto& claimed : claimed_paths(tree, folder, package.name)) {
    // What is installed outside site-packages counts as the image's own.
    const auto path = resolve_path({}, claimed);
    if (!path || path->empty() || claimed.starts_with('/')) continue;
    const std::string installed = join_path(site, *path);
    if (claimed.ends_with('/')) {
      tree.for_each_below(installed, [&](const auto& entry) {
        package.files[entry.first.substr(installed.size() - path->size())] = as_package_file(entry.second);
      });
    } else if (const auto entry = tree.files().find(installed); entry != tree.files().end()) {
      package.files[*path] = as_package_file(entry->second);
    } else if (tree.find(installed) != nullptr) {
      package.files[*path] = {"/" + *tree.resolve(installed)};
    }
  }
  return connected(std::move(package));
}

Package ImagePackages::rest(const std::vector<Package>& packages) const {
  std::set<std::string> owned;
  for (const auto& package : packages) {
    for (const auto& file : package.files) owned.insert(join_path(package.root.substr(1), file.first));
  }
  const ImageTree& tree = contents_->tree;
  const auto is_binary = [](const std::string& path, const ImageFile* file) {
    return file != nullptr &&
           (file->kind == LayerFile::Kind::elf || (file->kind == LayerFile::Kind::broken && may_be_elf(path)));
  };
  Package package{.name = "the image", .root = "/"};
  for (const auto& [path, file] : tree.files()) {
    const auto target = file.kind == LayerFile::Kind::link ? tree.resolve(path) : std::nullopt;
    const bool wanted = target ? tree.has_folder(*target) || is_binary(*target, tree.find(*target)) || may_be_elf(path)
                               : is_binary(path, &file);
    if (wanted && !owned.contains(path)) package.files.emplace_hint(package.files.end(), path, as_package_file(file));
  }
  return connected(std::move(package));
}

Package ImagePackages::development_files() const {
  const ImageTree& tree = contents_->tree;
  Package package{.name = "the image", .root = "/"};
  for (const auto& [path, entry] : tree.files()) {
    if (contains(path, "-packages/") || contains(path, "/uv/archive-v0/")) continue;
    const ImageFile* file = entry.kind == LayerFile::Kind::link ? tree.find(path) : &entry;
    if (file != nullptr && file->kind == LayerFile::Kind::stored)
      package.files.emplace_hint(package.files.end(), path, PackageFile{.size = file->size});
  }
  return connected(std::move(package));
}

Package ImagePackages::connected(Package package) const {
  const std::string root = package.root.substr(1);
  Sha256 key;
  key.update(package.key);
  std::string include;
  for (const auto& entry : package.files) {
    const std::string& path = entry.first;
    const ImageFile* file = contents_->tree.find(join_path(root, path));
    if (file == nullptr) continue;
    key.update(fmt::format("\n{} {} {} {}", path, contents_->layer_keys.at(file->layer), file->extent.bundle,
                           file->extent.offset));
    const auto top = path.substr(0, path.find('/')) + "/include";
    if (include.empty() && file->kind == LayerFile::Kind::stored && path.starts_with(top))
      include = join_path(root, top);
  }
  package.key = "image/" + key.hex();

  package.read_elf = [root, read = read_elf_](std::vector<std::string> paths) {
    for (auto& path : paths) path = join_path(root, path);
    return read(paths);
  };
  package.read_files = [root, contents = contents_](const std::vector<std::string>& paths) {
    BundleReader bundles(*contents);
    FileTree files;
    for (const auto& path : paths) {
      const ImageFile* file = contents->tree.find(join_path(root, path));
      if (file != nullptr && file->kind == LayerFile::Kind::stored) files.emplace(path, bundles.read(*file));
    }
    return files;
  };
  if (!include.empty()) {
    package.include_folder = [include, key = package.key, all = contents_] {
      return unpack_headers(*all, include, key);
    };
  }
  return package;
}

}  // namespace abibot
