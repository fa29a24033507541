#include "bot/review/layout/linkage.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "analyzers/support/text.hpp"

namespace abibot {
namespace {

constexpr int kLinkHops = 8;

/// The path by which `read_elf` reads the library.
std::optional<std::string> library_path(const Package& package, const std::string& name) {
  if (package.on_disk && !contains(name, "/")) {
    for (const char* folder : {"", "lib", "lib64"}) {
      std::error_code absent;
      const auto path = std::filesystem::canonical(std::filesystem::path(package.root) / folder / name, absent);
      if (!absent) return path.string();
    }
  }
  auto file = std::ranges::find_if(package.files, [&](const auto& entry) { return base_name(entry.first) == name; });
  for (int hop = 0; hop < kLinkHops && file != package.files.end(); ++hop) {
    const std::string& link = file->second.link;
    if (link.empty()) return file->first;
    file = package.files.find(resolve_path(link.starts_with('/') ? "" : folder_of(file->first), link).value_or(""));
  }
  return std::nullopt;
}

Linkage linkage_of(const std::string& object, const ElfFacts& facts, const Package& provider) {
  Linkage linkage = {object, facts.machine};
  std::vector<std::string> paths;
  for (const std::string& name : facts.needed) {
    const std::optional<std::string> path = library_path(provider, name);
    if (!path) continue;
    linkage.libraries.push_back(name);
    paths.push_back(*path);
  }
  if (paths.empty()) return linkage;
  const std::vector<ElfReading> libraries = provider.read_elf(paths);
  for (const ElfSymbol& symbol : facts.imports) {
    const std::string_view name = facts.name(symbol);
    const auto defines = [&](const ElfReading& library) { return library.facts && library.facts->provides(name); };
    if (std::ranges::any_of(libraries, defines)) linkage.imports.emplace_back(name);
  }
  return linkage;
}

}  // namespace

std::vector<Linkage> linkages(const Package& consumer, const Package& provider) {
  const std::vector<std::string> objects = consumer.binaries();
  const std::vector<ElfReading> readings = consumer.read_elf(objects);
  std::vector<Linkage> found;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (!readings[i].facts) continue;
    Linkage linkage = linkage_of(objects[i], *readings[i].facts, provider);
    if (!linkage.imports.empty()) found.push_back(std::move(linkage));
  }
  return found;
}

bool holds_library(const Package& package, const std::string& name) { return library_path(package, name).has_value(); }

}  // namespace abibot
