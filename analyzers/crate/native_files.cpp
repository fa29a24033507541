#include "analyzers/crate/native_files.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "abibot/binding.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/scan.hpp"

namespace abibot {
namespace {

std::string_view suffix_of(std::string_view path) {
  const std::string_view name = base_name(path);
  return name.substr(std::min(name.rfind('.'), name.size()));
}

/// Whether Cargo leaves the file out when the crate is built as a dependency.
bool is_sample(std::string_view path) {
  constexpr std::array<std::string_view, 6> kFolders = {"tests", "test", "examples", "benches", "fuzz", "target"};
  return std::ranges::any_of(split(folder_of(path), '/'), [&](std::string_view part) { return has(kFolders, part); });
}

std::set<std::string_view> closure(std::vector<std::string_view> pending,
                                   const std::multimap<std::string_view, std::string_view>& edges) {
  std::set<std::string_view> reached;
  while (!pending.empty()) {
    const std::string_view file = pending.back();
    pending.pop_back();
    if (!reached.insert(file).second) continue;
    for (auto [edge, end] = edges.equal_range(file); edge != end; ++edge) pending.push_back(edge->second);
  }
  return reached;
}

}  // namespace

bool is_cpp_source(std::string_view path) {
  return has(std::array<std::string_view, 5>{".cpp", ".cc", ".cxx", ".c++", ".C"}, suffix_of(path));
}

bool is_native_source(std::string_view path) {
  return suffix_of(path) == ".c" || is_cpp_source(path);
}

bool is_binding_source(std::string_view path) {
  return !is_sample(path) && (path == "Cargo.toml" || path.ends_with(".rs") || path.ends_with(".cu") ||
                              is_native_source(path) || is_header_like(path));
}

NativeFiles::NativeFiles(const FileTree& crate) {
  for (const auto& [path, text] : crate) {
    if (!is_binding_source(path) || path.ends_with(".rs") || path == "Cargo.toml") continue;
    includes_.emplace(path, scan_header(text).includes);
    by_base_name_.emplace(base_name(path), path);
  }
  for (const auto& [path, names] : includes_) {
    for (const std::string& name : names) {
      for (const std::string_view other : named(name)) {
        included_.emplace(path, other);
        includers_.emplace(other, path);
      }
    }
  }
}

std::vector<std::string_view> NativeFiles::named(std::string_view name) const {
  for (const std::string_view start : {"}", "./"}) {
    if (const auto at = name.rfind(start); at != std::string_view::npos) name.remove_prefix(at + start.size());
  }
  if (name.starts_with('/')) name.remove_prefix(1);
  std::vector<std::string_view> paths;
  for (auto [entry, end] = by_base_name_.equal_range(base_name(name)); entry != end; ++entry) {
    const std::string_view path = entry->second;
    if (path == name || (path.ends_with(name) && path[path.size() - name.size() - 1] == '/')) paths.push_back(path);
  }
  return paths;
}

std::set<std::string_view> NativeFiles::with_included(std::vector<std::string_view> files) const {
  return closure(std::move(files), included_);
}

std::set<std::string_view> NativeFiles::with_includers(std::vector<std::string_view> files) const {
  return closure(std::move(files), includers_);
}

}  // namespace abibot
