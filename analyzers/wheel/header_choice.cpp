#include "analyzers/wheel/header_choice.hpp"

#include <algorithm>
#include <filesystem>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

constexpr std::size_t kHeadersPerName = 400;
constexpr std::size_t kHeadersPerPackage = 1500;

bool named_like_header(std::string_view path) {
  return path.ends_with(".h") || path.ends_with(".hpp") || path.ends_with(".hh") || path.ends_with(".hxx") ||
         path.ends_with(".cuh");
}

std::vector<std::string> header_paths(const Package& package) {
  namespace fs = std::filesystem;
  std::vector<std::string> paths;
  if (!package.read_files) return paths;
  for (const auto& [path, file] : package.files) {
    if (named_like_header(path)) paths.push_back(path);
  }
  const fs::path folder = package.on_disk && package.include_folder ? package.include_folder() : fs::path();
  if (folder.empty()) return paths;
  std::error_code failure;
  for (fs::recursive_directory_iterator file(folder, failure), end; !failure && file != end; file.increment(failure)) {
    const std::string& path = file->path().native();
    if (named_like_header(path))
      paths.push_back(path.substr(path.starts_with(package.root + "/") ? package.root.size() + 1 : 0));
  }
  std::ranges::sort(paths);
  return paths;
}

std::string folded_name(std::string_view text) {
  std::string folded = lower(text);
  std::erase(folded, '_');
  return folded;
}

}  // namespace

std::vector<std::string> HeaderChoice::choose(const Package& package, const std::vector<std::string>& names) {
  const auto [entry, first] = listings_.try_emplace(&package);
  Listing& listing = entry->second;
  if (first) {
    listing.paths = header_paths(package);
    for (const auto& path : listing.paths) {
      const auto include = path.find("include/");
      listing.folded.push_back("/" + folded_name(path.substr(include == std::string::npos ? 0 : include + 8)));
    }
  }
  // A file named like the class or function says more than a folder named like a namespace.
  std::vector<std::pair<int, std::size_t>> ranked(listing.paths.size());
  for (std::size_t i = 0; i < ranked.size(); ++i) ranked[i].second = i;
  for (const auto& name : names) {
    const auto start = "/" + folded_name(name);
    for (auto& [rank, i] : ranked) {
      const std::string_view path = listing.folded[i];
      const auto at = path.find(start);
      if (at == std::string_view::npos) continue;
      const auto rest = path.substr(at + start.size());
      rank -= rest.starts_with('.') ? 4 : rest.starts_with('/') ? 3 : contains(rest, "/") ? 1 : 2;
    }
  }
  std::ranges::sort(ranked);
  std::vector<std::string> paths;
  for (const auto& [rank, i] : ranked) {
    if (paths.size() == kHeadersPerName || (rank == 0 && ranked.size() > kHeadersPerName)) break;
    if (listing.chosen.size() < kHeadersPerPackage) listing.chosen.insert(listing.paths[i]);
    paths.push_back(listing.paths[i]);
  }
  return paths;
}

FileTree HeaderChoice::read() const {
  FileTree files;
  for (const auto& [package, listing] : listings_) {
    try {
      if (!listing.chosen.empty()) files.merge(package->read_files({listing.chosen.begin(), listing.chosen.end()}));
    } catch (const Error&) {
      continue;  // Headers only give a finding's parameters their names.
    }
  }
  return files;
}

}  // namespace abibot
