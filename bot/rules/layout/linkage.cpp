#include "bot/rules/layout/linkage.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

constexpr int kLinkHops = 8;

/// Their types are the system's, and so are in no model.
bool is_language_runtime(std::string_view name) {
  const auto runtimes =
      split_words("libc libm libdl librt libpthread libstdc++ libgcc_s libgomp libatomic libgfortran");
  return name.starts_with("ld-linux") || name.starts_with("libpython") || has(runtimes, name.substr(0, name.find('.')));
}

/// Finds the path by which a package's `read_elf` reads a library.
class LibraryFiles {
 public:
  explicit LibraryFiles(const Package& package) : package_(package) {
    for (const auto& [path, file] : package.files) {
      if (contains(base_name(path), ".so")) by_name_.emplace(base_name(path), path);
    }
  }

  std::optional<std::string> find(const std::string& name) const {
    if (package_.on_disk && !contains(name, "/")) {
      for (const char* folder : {"", "lib", "lib64"}) {
        std::error_code absent;
        const auto path = std::filesystem::canonical(std::filesystem::path(package_.root) / folder / name, absent);
        if (!absent) return path.string();
      }
    }
    const auto named = by_name_.find(name);
    auto file = named == by_name_.end() ? package_.files.end() : package_.files.find(named->second);
    for (int hop = 0; hop < kLinkHops && file != package_.files.end(); ++hop) {
      const std::string& link = file->second.link;
      if (link.empty()) return file->first;
      file = package_.files.find(resolve_path(link.starts_with('/') ? "" : folder_of(file->first), link).value_or(""));
    }
    return std::nullopt;
  }

 private:
  const Package& package_;
  std::map<std::string_view, std::string_view> by_name_;
};

/// Whether the library has the import under its version only beside a newer default one.
bool is_superseded(const ElfFacts& binary, const ElfSymbol& import, const ElfFacts& library) {
  const ElfVersion* wanted = binary.version(import);
  if (wanted == nullptr) return false;
  return std::ranges::any_of(library.exports, [&](const ElfSymbol& own) {
    if (own.hash != import.hash || !own.is(ElfSymbol::hidden) || library.name(own) != binary.name(import)) return false;
    return library.version(own) != nullptr && library.version(own)->name == wanted->name;
  });
}

/// Each import goes to the first library that defines it.
void add_imports(const ElfFacts& binary, std::vector<Linkage>& libraries) {
  for (const ElfSymbol& symbol : binary.imports) {
    const std::string_view name = binary.name(symbol);
    for (Linkage& linkage : libraries) {
      if (!linkage.facts->provides(name, symbol.hash, {})) continue;
      if (is_superseded(binary, symbol, *linkage.facts)) {
        ++linkage.superseded;
      } else {
        linkage.imports.emplace_back(name);
        if (symbol.is(ElfSymbol::copied)) linkage.copied.emplace_back(name);
      }
      break;
    }
  }
}

}  // namespace

std::vector<Linkage> linkages(const Package& consumer, const Package& provider) {
  const LibraryFiles files(provider);
  const std::vector<std::string> objects = consumer.binaries();
  const std::vector<ElfReading> readings = consumer.read_elf(objects);
  std::vector<Linkage> found;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (!readings[i].facts) continue;
    std::vector<Linkage> libraries;
    std::vector<std::string> paths;
    for (const std::string& name : readings[i].facts->needed) {
      const std::optional<std::string> path = is_language_runtime(name) ? std::nullopt : files.find(name);
      if (!path) continue;
      libraries.push_back({objects[i], name});
      paths.push_back(*path);
    }
    if (paths.empty()) continue;
    const std::vector<ElfReading> provided = provider.read_elf(paths);
    for (std::size_t k = 0; k < libraries.size(); ++k) libraries[k].facts = provided[k].facts;
    std::erase_if(libraries, [](const Linkage& linkage) { return !linkage.facts; });
    add_imports(*readings[i].facts, libraries);
    std::erase_if(libraries, [](const Linkage& linkage) { return linkage.imports.size() + linkage.superseded == 0; });
    extend(found, libraries);
  }
  return found;
}

}  // namespace abibot
