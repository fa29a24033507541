#include "bot/environment/package_set.hpp"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/base/system/fetch_queue.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// A file's name need not be its soname: libacme.so.1.2 answers to libacme.so.1, and the next release to libacme.so.2.
std::string_view unversioned(std::string_view name) {
  return name.substr(0, name.find(".so"));
}

std::shared_ptr<const Package> placed_in(std::shared_ptr<const Package> package, const std::string& site) {
  if (package->root != Package().root || package->root == site) return package;
  auto placed = std::make_shared<Package>(*package);
  placed->root = site;
  return placed;
}

}  // namespace

bool is_catalogued_soname(const Config& config, const std::string& distribution, const std::string& soname) {
  const Library* library = config.library_of_wheel(distribution);
  return library != nullptr && matches_any(library->sonames, soname);
}

Names libraries_of(const Package& package) {
  Names libraries;
  for (const auto& [path, file] : package.files) {
    const auto name = base_name(path);
    // The copies that auditwheel puts into NAME.libs have names that no other wheel knows.
    if (name.starts_with("lib") && may_be_elf(path) && !folder_of(path).ends_with(".libs")) libraries.emplace(name);
  }
  return libraries;
}

bool needs_any(const Package& package, const Names& libraries) {
  const auto own = libraries_of(package);
  std::set<std::string_view> stems;
  for (const auto& library : libraries) stems.insert(unversioned(library));
  const auto wanted = [&](const std::string& needed) {
    return stems.contains(unversioned(needed)) && !own.contains(needed);
  };
  try {
    return std::ranges::any_of(package.read_elf(package.binaries()), [&](const ElfReading& reading) {
      return reading.facts ? std::ranges::any_of(reading.facts->needed, wanted) : !reading.problem.empty();
    });
  } catch (const Error&) {
    return true;
  }
}

PackageSet::PackageSet(const PythonSource& python, const Environment& environment)
    : config_(python.sources().config), environment_(environment) {
  struct Opened {
    const std::string* key;
    const Installed* installed;
    std::shared_ptr<const Package> package;
    std::optional<Error> problem;
  };
  std::vector<Opened> all;
  all.reserve(environment.distributions.size());
  for (const auto& [key, installed] : environment.distributions)
    all.push_back({&key, &installed, {}, installed.problem});
  const auto open = [&](std::size_t i) {
    try {
      all[i].package = package_of(python, *all[i].installed);
    } catch (const Error& error) {
      all[i].problem = error;
    }
  };
  parallel_fetch(all.size(), open);

  std::ranges::stable_sort(all, std::greater(), [](const Opened& each) { return each.installed->step; });
  for (const auto& [key, installed, package, problem] : all) {
    if (problem) problems_.emplace(*key, *problem);
    // A given folder lists no files, since the loader finds them by name.
    if (!package || (installed->origin != Installed::Origin::given && package->binaries().empty())) continue;
    native_.emplace(*key, placed_in(package, environment.site_folder));
    order_.push_back(*key);
    for (const auto& library : libraries_of(*package)) holders_.emplace(unversioned(library), *key);
  }
}

const Package* PackageSet::native(const std::string& name) const {
  const auto found = native_.find(name);
  return found != native_.end() ? found->second.get() : nullptr;
}

Names PackageSet::users_of(const std::string& provider, const Names& libraries) const {
  if (libraries.empty()) return {};
  const auto below = environment_.dependencies_of({provider});
  std::vector<std::string> others;
  for (const auto& [name, package] : native_) {
    const bool beneath = below.contains(name) && !environment_.dependencies_of({name}).contains(provider);
    if (name != provider && !beneath) others.push_back(name);
  }
  std::vector<char> uses(others.size());
  const auto read = [&](std::size_t i) { uses[i] = needs_any(*native(others[i]), libraries) ? 1 : 0; };
  parallel_fetch(others.size(), read, kMostBinaryReaders);
  Names users;
  for (std::size_t i = 0; i < others.size(); ++i) {
    if (uses[i] != 0) users.insert(others[i]);
  }
  return users;
}

Names PackageSet::providers_of(const std::string& consumer) const {
  const Package* package = native(consumer);
  Names providers;
  if (package == nullptr) return providers;
  try {
    for (const auto& reading : package->read_elf(package->binaries())) {
      if (!reading.facts) continue;
      for (const auto& needed : reading.facts->needed) {
        for (auto [at, end] = holders_.equal_range(unversioned(needed)); at != end; ++at) providers.insert(at->second);
      }
    }
  } catch (const Error&) {
    return {};  // The loader's rule reports it.
  }
  providers.erase(consumer);
  return providers;
}

std::string PackageSet::owner_of(const std::string& soname) const {
  for (const auto& [name, package] : native_) {
    if (is_catalogued_soname(config_, name, soname)) return name;
  }
  const auto holder = holders_.find(unversioned(soname));
  return holder != holders_.end() ? holder->second : "";
}

}  // namespace abibot
