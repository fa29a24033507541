#include "analyzers/image/file_role.hpp"

#include <array>
#include <set>

#include <elf.h>

#include "abibot/package.hpp"
#include "analyzers/archive/metadata.hpp"
#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/image/loader_cache.hpp"

namespace abibot {
namespace {

/// The part of a relative path below its first folder.
std::string_view below_top_folder(std::string_view path) {
  const auto slash = path.find('/');
  return slash == std::string_view::npos ? std::string_view() : path.substr(slash + 1);
}

/// The part of a path below site-packages or dist-packages; empty if it lies in neither.
std::string_view below_site_folder(std::string_view path) {
  for (const std::string_view site : {"/site-packages/", "/dist-packages/"}) {
    if (const auto at = path.find(site); at != std::string_view::npos) return path.substr(at + site.size());
  }
  // uv unpacks each wheel into a folder of its cache, and the installed files are hard links to those.
  constexpr std::string_view kUnpacked = "/uv/archive-v0/";
  const auto at = path.find(kUnpacked);
  return at != std::string_view::npos ? below_top_folder(path.substr(at + kUnpacked.size())) : std::string_view();
}

std::string digest_of_record(std::string_view record) {
  std::set<std::string> kept;
  for (auto line : split_lines(without_bom(record))) {
    // The hash and the size hold no comma; the path may, and is then quoted.
    line = line.substr(0, line.rfind(','));
    line = line.substr(0, line.rfind(','));
    const bool quoted = line.size() > 1 && line.starts_with('"');
    const std::string path = quoted ? replace_all(line.substr(1, line.size() - 2), "\"\"", "\"") : std::string(line);
    const auto inner = below_top_folder(path);
    if (inner.starts_with("include/")) {
      kept.insert(path.substr(0, path.find('/')) + "/include/");
    } else if (may_be_elf(path) || inner == "__init__.py") {
      kept.insert(path);
    }
  }
  return join({kept.begin(), kept.end()}, "\n");
}

/// A header, or a file that tells how to compile with one. Those of the C++ runtime belong to no SDK.
bool is_development_file(std::string_view path) {
  if (path.ends_with(".pc")) return contains(path, "/pkgconfig/");
  if (path.ends_with(".cmake")) return base_name(folder_of(folder_of(path))) == "cmake";
  const auto suffix = path.substr(std::min(path.rfind('.'), path.size()));
  return has(std::array{".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".ipp", ".tpp", ".def"}, suffix) &&
         (contains(path, "/include/") || path.starts_with("include/")) && !contains(path, "/c++/");
}

}  // namespace

bool steers_installers(std::string_view path) {
  const auto name = base_name(path);
  if (name == "os-release") return path == "etc/os-release" || path == "usr/lib/os-release";
  return name == "pip.conf" || name == "uv.toml" || (contains(name, "constraint") && name.ends_with(".txt"));
}

ImageFileRole role_of(std::string_view path) {
  const auto name = base_name(path);
  const auto folder = folder_of(path);
  if (folder.ends_with(".dist-info") || folder.ends_with(".egg-info")) {
    if (name == "METADATA" || name == "PKG-INFO") return ImageFileRole::metadata;
    if (name == "RECORD") return ImageFileRole::record;
    return name == "WHEEL" || name == "top_level.txt" ? ImageFileRole::settings : ImageFileRole::none;
  }
  if (const auto installed = below_site_folder(path); !installed.empty()) {
    if (installed == name && name.ends_with(".egg-info")) return ImageFileRole::metadata;
    if (installed == name && name.ends_with(".pth")) return ImageFileRole::settings;
    const auto inner = below_top_folder(installed);
    return inner.starts_with("include/") || inner == "__init__.py" ? ImageFileRole::source : ImageFileRole::none;
  }
  if (steers_installers(path)) return ImageFileRole::settings;
  if (is_development_file(path)) return ImageFileRole::source;
  if (path == "etc/ld.so.cache") return ImageFileRole::loader_cache;
  if (path.starts_with("etc/ld.so.conf") || name == "pyvenv.cfg") return ImageFileRole::settings;
  const bool python = name.starts_with("python") && name.find_first_not_of("0123456789.t", 6) == std::string_view::npos;
  return python && base_name(folder) == "bin" ? ImageFileRole::interpreter : ImageFileRole::none;
}

std::string digest_of(ImageFileRole role, std::string_view bytes) {
  switch (role) {
    case ImageFileRole::metadata:
      return encode(parse_core_metadata(bytes));
    case ImageFileRole::record:
      return digest_of_record(bytes);
    case ImageFileRole::loader_cache:
      return list_loader_cache(bytes);
    case ImageFileRole::settings:
      return std::string(without_bom(bytes));
    default:
      return {};
  }
}

bool is_wanted_elf(std::string_view path, std::string_view start) {
  if (!is_elf(start)) return false;
  if (contains(base_name(path), ".so") || role_of(path) == ImageFileRole::interpreter) return true;
  if (!below_site_folder(path).empty() && may_be_elf(path)) return true;
  const bool shared = start.size() > EI_NIDENT && start[EI_NIDENT] == ET_DYN;
  return shared && !contains(path, "bin/") && !contains(path, "libexec/") && !path.ends_with(".debug");
}

std::string glibc_release(std::string_view bytes) {
  constexpr std::string_view kBanner = " release version ";
  const auto at = bytes.find(kBanner);
  if (at == std::string_view::npos) return {};
  auto release = bytes.substr(at + kBanner.size(), 16);
  release = release.substr(0, release.find_first_not_of("0123456789."));
  return std::string(release.substr(0, release.find_last_not_of('.') + 1));
}

}  // namespace abibot
