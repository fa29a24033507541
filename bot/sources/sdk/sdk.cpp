#include "bot/sources/sdk/sdk.hpp"

#include <algorithm>
#include <memory>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/image/image.hpp"
#include "bot/sources/headers/headers.hpp"
#include "bot/sources/headers/installed.hpp"
#include "bot/sources/headers/library_exports.hpp"
#include "bot/sources/sdk/sdk_archive.hpp"
#include "bot/sources/url.hpp"
#include "bot/version/tag.hpp"

namespace abibot {
namespace {

using SdkPaths = std::vector<std::string>;

SdkPaths paths_in(const auto& files) {
  const auto keys = std::views::keys(files);
  return {keys.begin(), keys.end()};
}

/// The least deep folder, with its final `/`, in which one of the paths goes on with `tail`.
std::optional<std::string> folder_before(const SdkPaths& paths, const std::string& tail, bool whole) {
  std::optional<std::string> best;
  for (const std::string& path : paths) {
    const std::size_t at = ("/" + path).find("/" + tail);
    if (at == std::string::npos || (whole && at + tail.size() != path.size())) continue;
    const std::string folder = path.substr(0, at);
    if (!best || std::ranges::count(folder, '/') < std::ranges::count(*best, '/')) best = folder;
  }
  return best;
}

/// The folder from which programs include the library's headers. Where they lie among those of others, a library
/// without an `umbrella` is known by a folder or a header of its name.
std::optional<std::string> include_root(const Library& library, const SdkPaths& paths, bool among_others) {
  if (!library.umbrella.empty()) {
    for (const std::string& inner : library.umbrella_include) {
      if (auto root = folder_before(paths, inner + "/" + library.umbrella.front(), true)) return root;
    }
    return folder_before(paths, library.umbrella.front(), true);
  }
  auto prefix = folder_before(paths, among_others ? "include/" + library.name + "/" : "include/", false);
  if (!prefix && among_others) prefix = folder_before(paths, "include/" + library.name + ".h", true);
  return prefix ? std::optional(*prefix + "include/") : std::nullopt;
}

/// The folder above the `include` that holds the root, with its final `/`.
std::string prefix_above(const std::string& root) {
  const std::size_t at = ("/" + root).rfind("/include/");
  return at == std::string::npos ? root : root.substr(0, at);
}

PackageFlags flags_in(const FileTree& files) {
  return files.empty() ? PackageFlags()
                       : decode<PackageFlags>(run_task({.name = "package_flags", .request = encode(files)}));
}

/// `inner` is the path from the package's prefix to the include root.
HeaderOptions installed_options(const Library& library, const std::string& platform, const PackageFlags& flags,
                                const std::string& inner) {
  HeaderOptions options = header_options(library, platform);
  options.paths.clear();
  options.include = library.umbrella_include;
  options.package_defines = flags.defines;
  for (const std::string& header : library.umbrella) {
    options.umbrella.push_back(header);
    for (const std::string& folder : library.umbrella_include) options.umbrella.push_back(folder + "/" + header);
  }
  for (const std::string& folder : flags.include) {
    if (folder.starts_with(inner) && folder.size() > inner.size())
      add_once(options.include, folder.substr(inner.size()));
  }
  return options;
}

FileTree files_below(const FileTree& files, const std::string& root) {
  FileTree below;
  for (const auto& [path, text] : files) {
    if (path.starts_with(root) && is_header_like(path)) below.emplace(path.substr(root.size()), text);
  }
  return below;
}

ByName<Export> exports_of(const Package& package, const SdkPaths& libraries) {
  ByName<Export> exports;
  const auto readings = package.read_elf(libraries);
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    if (!readings[i].problem.empty())
      throw Error(code(libraries[i]) + ": " + readings[i].problem, readings[i].problem_kind);
    if (readings[i].facts) add_exports(*readings[i].facts, exports);
  }
  return exports;
}

/// The names that the library's files and folders start with in a prefix that it shares. Empty if its headers lie
/// loose among the others.
std::vector<std::string> own_names(const Library& library) {
  std::vector<std::string> names = {library.name};
  for (const std::string& header : library.umbrella) {
    if (!contains(header, "/")) return {};
    add_once(names, header.substr(0, header.find('/')));
  }
  return names;
}

bool is_named(std::string_view file, const std::vector<std::string>& names) {
  const std::string plain = lower(file);
  return std::ranges::any_of(
      names, [&](const std::string& name) { return plain.starts_with(name) || plain.starts_with("lib" + name); });
}

/// By what the package says, else by a folder such as `acme-1.2`.
std::string release_of(const Library& library, const PackageFlags& flags, const std::string& root) {
  for (const std::string& name : {library.name, "lib" + library.name}) {
    if (const auto found = flags.versions.find(name); found != flags.versions.end()) return found->second;
  }
  for (const std::string_view folder : split(root, '/')) {
    const std::string rest(folder.starts_with(library.name + "-") ? folder.substr(library.name.size() + 1) : "");
    if (parse_python_version(rest)) return rest;
  }
  return {};
}

}  // namespace

Sdk sdk_at(const Library& library, const Checkout& checkout, const std::string& platform) {
  const auto release = version_of_tag(library, checkout.ref);
  const std::string label = short_ref(checkout.ref);
  return {
      .library = &library,
      .platform = platform,
      .label = label,
      .version = release ? to_string(*release) : "",
      .evidence = fmt::format("The {} headers at {}{}, commit {}.", library.name,
                              checkout.is_branch ? "the branch " : "", label, code(checkout.commit.substr(0, 10))),
      .checkout = checkout,
      .headers = [&library, checkout, platform] {
        HeaderOptions options = header_options(library, platform);
        if (library.git.empty() && options.paths.empty() && checkout.repository.object_id(checkout.commit, "include"))
          options.paths = {"include"};
        return SdkHeaders{git_headers(checkout.repository, checkout.commit, options.paths), options};
      }};
}

Sdk sdk_in_archive(const Sources& sources, const Library& library, const std::string& url, const std::string& version,
                   const std::string& platform) {
  const auto archive = std::make_shared<const SdkArchive>(download_sdk_archive(sources, url, platform));
  const SdkPaths paths = paths_in(archive->files);
  // An archive of the sources has the layout of the repository.
  const auto top = library.headers.empty() || !archive->exports.empty()
                       ? std::nullopt
                       : folder_before(paths, library.headers.front(), false);
  const auto root = top ? top : include_root(library, paths, false);
  if (!root) throw Error(fmt::format("{} holds no headers of {}", display_url(url), library.name), Error::Kind::absent);
  return {.library = &library,
          .platform = platform,
          .label = version,
          .version = version,
          .evidence = fmt::format("The {} headers in {}.", library.name, display_url(url)),
          .key = "archive:" + sha256_hex(url),
          .headers =
              [&library, archive, platform, root = *root, is_source = top.has_value()] {
                FileTree descriptions;
                std::ranges::copy_if(archive->files, std::inserter(descriptions, descriptions.end()),
                                     [](const auto& file) { return describes_package(file.first); });
                const std::string inner = root.substr(prefix_above(root).size());
                return SdkHeaders{{files_below(archive->files, root)},
                                  is_source ? header_options(library, platform)
                                            : installed_options(library, platform, flags_in(descriptions), inner)};
              },
          .exports = [archive] { return archive->exports; }};
}

std::optional<Sdk> sdk_in_wheel(const Library& library, const Package& wheel, const std::string& platform) {
  const SdkPaths paths = paths_in(wheel.files);
  if (!wheel.include_folder || !include_root(library, paths, false)) return std::nullopt;
  SdkPaths descriptions;
  std::ranges::copy_if(paths, std::back_inserter(descriptions), describes_package);
  SdkPaths libraries = wheel.binaries();
  if (!library.sonames.empty())
    std::erase_if(libraries, [&](const std::string& path) { return !matches_any(library.sonames, base_name(path)); });
  return Sdk{.library = &library,
             .platform = platform,
             .label = wheel.version,
             .version = wheel.version,
             .evidence = fmt::format("The {} headers in the wheel {}.", library.name, code(wheel.label())),
             .key = wheel.key,
             .headers =
                 [&library, wheel, platform, descriptions] {
                   const PackageFlags flags = flags_in(wheel.read_files ? wheel.read_files(descriptions) : FileTree());
                   return SdkHeaders{{.folder = wheel.include_folder()},
                                     installed_options(library, platform, flags, "include/")};
                 },
             .exports = [wheel, libraries] { return exports_of(wheel, libraries); }};
}

std::optional<Sdk> sdk_in_image(const Library& library, const Image& image, const std::string& reference,
                                const std::string& platform) {
  const auto package = std::make_shared<const Package>(image.development_files());
  const SdkPaths paths = paths_in(package->files);
  const auto root = include_root(library, paths, true);
  if (!root) return std::nullopt;
  const std::string prefix = prefix_above(*root);
  const bool shared = prefix == "usr/" || prefix == "usr/local/" || "/" + prefix == image.prefix + "/";
  const std::vector<std::string> names = shared ? own_names(library) : std::vector<std::string>();
  const auto is_its = [&](std::string_view file) {
    return names.empty() ? !shared || is_named(file, {library.name}) : is_named(file, names);
  };
  SdkPaths headers;
  SdkPaths descriptions;
  for (const std::string& path : paths) {
    const bool is_header = path.starts_with(*root) && (names.empty() || is_named(path.substr(root->size()), names));
    if (is_header) headers.push_back(path);
    const bool describes = path.starts_with(prefix) && describes_package(path) && is_its(base_name(path));
    if (describes || (is_header && base_name(path) == "version.h")) descriptions.push_back(path);
  }
  SdkPaths libraries = image.system.tree.binaries();
  std::erase_if(libraries,
                [&](const std::string& path) { return !path.starts_with(prefix + "lib") || !is_its(base_name(path)); });
  const PackageFlags flags = flags_in(package->read_files(descriptions));
  const std::string version = release_of(library, flags, *root);
  return Sdk{.library = &library,
             .platform = platform,
             .label = version.empty() ? "in " + reference : version,
             .version = version,
             .evidence = fmt::format("The {} headers in {} of {}.", library.name, code("/" + *root), code(reference)),
             .key = "image:" + image.digest,
             .headers =
                 [package, headers, root = *root,
                  options = installed_options(library, platform, flags, root->substr(prefix.size()))] {
                   return SdkHeaders{{files_below(package->read_files(headers), root)}, options};
                 },
             .exports = [tree = image.system.tree, libraries] { return exports_of(tree, libraries); }};
}

}  // namespace abibot
