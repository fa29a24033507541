#include "analyzers/crate/alternative_files.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace abibot {

void choose_among_alternatives(RustDeclarations& rust) {
  using Signature = std::pair<std::string, std::optional<std::size_t>>;
  std::map<std::string, std::set<Signature>> declared;
  for (const ForeignItem& item : rust.items) declared[item.location.file].emplace(item.name, item.parameters());
  std::vector<std::string> files;
  files.reserve(declared.size());
  for (const auto& [path, signatures] : declared) files.push_back(path);
  std::ranges::sort(files, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) > 0; });

  std::map<Signature, std::string> first_file;
  std::set<std::string> dropped;
  std::map<std::string, std::size_t> alternatives;
  std::map<Signature, std::size_t> repeats;
  for (const std::string& path : files) {
    std::map<std::string, std::size_t> shared;
    for (const Signature& signature : declared[path]) {
      if (const auto first = first_file.find(signature); first != first_file.end()) ++shared[first->second];
    }
    const auto kept = std::ranges::find_if(shared, [&](const auto& other) {
      return other.second * 2 >= std::max(declared[other.first].size(), declared[path].size());
    });
    if (kept == shared.end()) {
      for (const Signature& signature : declared[path]) first_file.emplace(signature, path);
      continue;
    }
    dropped.insert(path);
    ++alternatives[kept->first];
    for (const Signature& signature : declared[path]) ++repeats[signature];
  }

  std::erase_if(rust.items, [&](const ForeignItem& item) { return dropped.contains(item.location.file); });
  std::erase_if(rust.records, [&](const RustRecord& record) { return dropped.contains(record.location.file); });
  for (ForeignItem& item : rust.items) {
    const std::size_t others = alternatives[item.location.file];
    if (repeats[{item.name, item.parameters()}] < others) item.compiled = Compiled::sometimes;
  }
  for (RustRecord& record : rust.records) {
    if (alternatives[record.location.file] > 0) record.compiled = Compiled::sometimes;
  }
  std::erase_if(rust.versions, [&](const InterfaceVersion& version) {
    return dropped.contains(version.location.file) || alternatives[version.location.file] > 0;
  });
}

}  // namespace abibot
