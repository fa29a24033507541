#include "abibot/package.hpp"

#include <memory>
#include <mutex>
#include <set>

#include "analyzers/base/text/text.hpp"

namespace abibot {

bool may_be_elf(std::string_view path) {
  const auto name = base_name(path);
  if (name.ends_with(".so")) return true;
  if (const auto at = name.rfind(".so."); at != std::string_view::npos) {
    const auto last = name.substr(name.rfind('.') + 1);
    return last.find_first_of("0123456789") != std::string_view::npos && last != "sha256" && last != "md5";
  }
  const auto folder = base_name(folder_of(path));
  return !contains(name, ".") && (folder == "bin" || folder == "scripts");
}

std::vector<std::string> Package::binaries() const {
  std::vector<std::string> paths;
  for (const auto& [path, file] : files) {
    if (file.link.empty() && (on_disk || may_be_elf(path))) paths.push_back(path);
  }
  return paths;
}

ElfReader remembering(ElfReader reader) {
  struct Remembered {
    std::mutex mutex;
    std::map<std::string, ElfReading> readings;
  };
  return [reader = std::move(reader), known = std::make_shared<Remembered>()](const std::vector<std::string>& paths) {
    const std::scoped_lock lock(known->mutex);
    std::set<std::string> unknown;
    for (const auto& path : paths) {
      if (!known->readings.contains(path)) unknown.insert(path);
    }
    if (!unknown.empty()) {
      const std::vector<std::string> wanted(unknown.begin(), unknown.end());
      const auto readings = reader(wanted);
      for (std::size_t i = 0; i < wanted.size(); ++i) known->readings[wanted[i]] = readings.at(i);
    }
    std::vector<ElfReading> result;
    result.reserve(paths.size());
    for (const auto& path : paths) result.push_back(known->readings.at(path));
    return result;
  };
}

}  // namespace abibot
