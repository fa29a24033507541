#include "bot/sources/headers/library_exports.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <unistd.h>

#include "abibot/elf.hpp"
#include "abibot/package.hpp"
#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/headers/installed.hpp"

namespace abibot {
namespace {

constexpr std::size_t kLibrariesPerChild = 16;

struct ExportsRequest {
  std::string platform;
  /// Of the inherited files.
  std::vector<std::string> names;

  void serialize(auto& archive) { archive(platform, names); }
};

/// One file for each library. That is `libacme.so` if it exists, as the others may be earlier releases.
std::vector<std::filesystem::path> linked_libraries(const std::filesystem::path& prefix, const std::string& platform) {
  std::map<std::string, std::filesystem::path> by_stem;
  for (const auto& folder : library_folders(prefix, platform)) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      const std::string name = entry.path().filename();
      std::error_code dangling;
      if (!may_be_elf(name) || entry.is_directory(dangling)) continue;
      auto& chosen = by_stem[name.substr(0, name.rfind(".so"))];
      if (chosen.empty() || name.ends_with(".so") || (chosen.extension() != ".so" && chosen < entry.path()))
        chosen = entry.path();
    }
  }
  std::vector<std::filesystem::path> paths;
  paths.reserve(by_stem.size());
  for (const auto& [stem, path] : by_stem) paths.push_back(path);
  return paths;
}

}  // namespace

void add_exports(const ElfFacts& facts, ByName<Export>& exports) {
  for (const ElfSymbol& symbol : facts.exports) {
    Export& defined = exports[std::string(facts.name(symbol))];
    const ElfVersion* node = facts.version(symbol);
    if (node == nullptr) continue;
    if (symbol.is(ElfSymbol::hidden)) add_once(defined.older, node->name);
    if (!symbol.is(ElfSymbol::hidden)) defined.version = node->name;
  }
}

ByName<Export> library_exports(const std::filesystem::path& prefix, const std::string& platform) {
  const auto paths = linked_libraries(prefix, platform);
  if (paths.size() > kPrefixLibraryLimit) {
    throw Error(fmt::format("it holds more than the limit of {} libraries", kPrefixLibraryLimit), Error::Kind::limit);
  }
  std::error_code absent;
  const auto is_file = [&](const auto& path) { return std::filesystem::is_regular_file(path, absent); };
  ByName<Export> exports;
  if (!std::ranges::all_of(paths, is_file)) return exports;
  for (std::size_t start = 0; start < paths.size(); start += kLibrariesPerChild) {
    ExportsRequest request{platform};
    std::vector<Descriptor> files;
    Task task{.name = "exports"};
    for (std::size_t i = start; i < std::min(start + kLibrariesPerChild, paths.size()); ++i) {
      task.files.push_back(files.emplace_back(open_for_reading(paths[i])).get());
      request.names.push_back(paths[i].filename());
    }
    task.request = encode(request);
    exports.merge(decode<ByName<Export>>(run_task(task)));
  }
  return exports;
}

std::string serve_exports(const TaskInput& input) {
  const auto request = decode<ExportsRequest>(input.request);
  ByName<Export> exports;
  for (std::size_t i = 0; i < input.files.size(); ++i) {
    try {
      // A linker script has the name of a library too.
      std::string start(4, '\0');
      if (pread(input.files[i], start.data(), start.size(), 0) < 0) throw system_error("cannot read it");
      if (!is_elf(start)) continue;
      const ElfFacts facts = read_elf(input.files[i]);
      if (facts.machine == request.platform) add_exports(facts, exports);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", code(request.names.at(i)), error.what()), error.kind());
    }
  }
  return encode(exports);
}

}  // namespace abibot
