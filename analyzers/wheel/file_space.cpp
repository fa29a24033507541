#include "analyzers/wheel/file_space.hpp"

#include <algorithm>
#include <filesystem>

#include <sys/stat.h>

#include "abibot/error.hpp"
#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/platform.hpp"

namespace abibot {
namespace {

/// As many as Linux follows for one path.
constexpr int kMostLinks = 40;

std::string below(std::string_view folder, std::string_view name) {
  return std::string(folder) + (folder.ends_with('/') ? "" : "/") + std::string(name);
}

}  // namespace

std::string Binary::soname() const {
  return facts() != nullptr && !facts()->soname.empty() ? facts()->soname : std::string(base_name(path));
}

std::string Binary::object() const {
  return package->files.contains(member) && package->root != "/" ? member : path;
}

std::string Binary::shown() const {
  return code(object()) + (package->version.empty() ? "" : " of " + package->label());
}

Subject Binary::subject() const {
  if (package->version.empty()) return {Subject::Kind::library, std::string(base_name(path))};
  return {Subject::Kind::distribution, package->name};
}

Error Binary::problem() const {
  return reading && !reading->problem.empty() ? Error(reading->problem, reading->problem_kind)
                                              : Error("not an ELF file");
}

FileSpace::FileSpace(const std::vector<const Package*>& packages, const System& system) : system_(system) {
  std::multimap<std::string_view, const Package*> seen;
  for (const Package* package : packages) {
    const auto [first, last] = seen.equal_range(package->name);
    if (std::any_of(first, last, [&](const auto& other) { return same_package(*other.second, *package); })) continue;
    seen.emplace(package->name, package);
    packages_.push_back(package);
    names_.insert(package->name);
    overlays_disk_ = overlays_disk_ || !package->on_disk;
    list(*package);
  }
  for (const KnownLibrary& library : system.catalogue) names_.insert(library.name);
  list(system.tree);
}

void FileSpace::list(const Package& package) {
  for (const auto& file : package.files) {
    const bool library = contains(base_name(file.first), ".so");
    if (!library && file.second.link.empty() && &package != &system_.tree && !may_be_elf(file.first)) continue;
    auto path = below(package.root, file.first);
    if (listed_.try_emplace(path, Listed{&package, &file}).second && library) {
      stems_.emplace(library_stem(base_name(file.first)), std::move(path));
    }
  }
}

Binary& FileSpace::member(const Package& package, const std::string& path) {
  Binary*& known = members_[{&package, path}];
  if (known != nullptr) return *known;
  auto absolute = below(package.root, path);
  known = package.on_disk ? find_on_disk(absolute, package) : nullptr;
  if (known == nullptr) known = &binaries_.emplace_back(Binary{.size = package.files.at(path).size});
  known->package = &package;
  known->member = path;
  known->path = std::move(absolute);
  return *known;
}

const std::vector<Binary*>& FileSpace::binaries(const Package& package) {
  const auto [entry, first] = by_package_.try_emplace(&package);
  if (!first) return entry->second;
  for (const auto& path : package.binaries()) entry->second.push_back(&member(package, path));
  return entry->second;
}

Binary* FileSpace::find_listed(std::string_view path) {
  std::vector<std::string_view> pending = split(path, '/');
  std::ranges::reverse(pending);
  std::string reached;
  for (int links = 0; !pending.empty();) {
    const auto name = pending.back();
    pending.pop_back();
    if (name == "..") reached.resize(folder_of(reached).size());
    if (name.empty() || name == "." || name == "..") continue;
    const auto folder_size = reached.size();
    reached.append("/").append(name);
    const auto entry = listed_.find(reached);
    if (entry == listed_.end()) continue;
    const auto& [member_path, file] = *entry->second.file;
    if (file.link.empty()) return pending.empty() ? &member(*entry->second.package, member_path) : nullptr;
    if (++links > kMostLinks) return nullptr;
    reached.resize(file.link.starts_with('/') ? 0 : folder_size);
    const auto target = split(file.link, '/');
    pending.insert(pending.end(), target.rbegin(), target.rend());
  }
  return nullptr;
}

const Package* FileSpace::disk_owner(std::string_view path) const {
  const Package* owner = nullptr;
  for (const Package* package : packages_) {
    if (!package->on_disk || !lies_in(path, package->root)) continue;
    if (owner == nullptr || package->root.size() >= owner->root.size()) owner = package;
  }
  return owner;
}

Binary* FileSpace::find_on_disk(const std::string& path, const Package& reader) {
  const auto [known, first] = disk_paths_.try_emplace(path);
  struct stat status{};
  if (!first || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return known->second;
  Binary*& binary = inodes_[{status.st_dev, status.st_ino}];
  if (binary == nullptr) {
    const auto entry = listed_.find(path);
    const Package* owner =
        entry != listed_.end() && entry->second.package->on_disk ? entry->second.package : disk_owner(path);
    const auto size = static_cast<std::uint64_t>(status.st_size);
    binary = &binaries_.emplace_back(
        owner == nullptr
            ? Binary{&reader, path, path, size}
            : Binary{owner, path.substr(std::min(below(owner->root, "").size(), path.size())), path, size});
  }
  return known->second = binary;
}

Binary* FileSpace::find(const Folder& folder, std::string_view name) {
  if (folder.disk == nullptr) return find_listed(below(folder.path, name));
  // A wheel that is laid over this machine's files hides the one at its path.
  if (overlays_disk_) {
    Binary* laid_over = find_listed(below(folder.path, name));
    if (laid_over != nullptr && !laid_over->package->on_disk) return laid_over;
  }
  const auto [real, first] = real_folders_.try_emplace(folder.path);
  std::error_code absent;
  if (first) real->second = std::filesystem::canonical(folder.path, absent);
  return real->second.empty() ? nullptr : find_on_disk(below(real->second, name), *folder.disk);
}

Folder FileSpace::folder(const std::string& path) const {
  return {path, disk_owner(path)};
}

Binary* FileSpace::find(const std::string& path) {
  return find({"/" + std::string(folder_of(path)), disk_owner(path)}, base_name(path));
}

const std::vector<std::string>& FileSpace::disk_offers() {
  if (disk_offers_) return *disk_offers_;
  auto& paths = disk_offers_.emplace();
  for (const auto& entry : system_.library_path) {
    if (disk_owner(entry) == nullptr) continue;
    std::vector<std::string> found;
    std::error_code failure;
    for (std::filesystem::directory_iterator file(entry, failure), end; !failure && file != end;
         file.increment(failure)) {
      if (may_be_elf(file->path().filename().native())) found.push_back(file->path());
    }
    if (failure == std::errc::not_a_directory) found.push_back(entry);
    std::ranges::sort(found);
    extend(paths, found);
  }
  return paths;
}

std::vector<Binary*> FileSpace::offered_on_disk() {
  std::vector<Binary*> offered;
  for (const auto& path : disk_offers()) {
    if (Binary* binary = find(path)) add_once(offered, binary);
  }
  return offered;
}

std::vector<FileSpace::Named> FileSpace::with_stem(std::string_view stem) {
  std::vector<Named> named;
  for (auto [entry, last] = stems_.equal_range(stem); entry != last; ++entry) {
    const bool disk = listed_.at(entry->second).package->on_disk;
    if (Binary* binary = disk ? find(entry->second) : find_listed(entry->second))
      named.push_back({entry->second, binary});
  }
  for (const auto& path : disk_offers()) {
    if (library_stem(base_name(path)) != stem || listed_.contains(path)) continue;
    if (Binary* binary = find(path)) named.push_back({path, binary});
  }
  return named;
}

void FileSpace::read(const std::vector<Binary*>& binaries) {
  std::vector<std::vector<Binary*>> batches;
  std::map<const Package*, std::size_t> batch_of;
  for (Binary* binary : binaries) {
    if (binary->reading) continue;
    binary->reading.emplace();
    const auto [entry, first] = batch_of.try_emplace(binary->package, batches.size());
    (first ? batches.emplace_back() : batches[entry->second]).push_back(binary);
  }
  parallel_for(batches.size(), [&](std::size_t index) {
    const auto& batch = batches[index];
    std::vector<std::string> paths;
    paths.reserve(batch.size());
    for (const Binary* binary : batch) paths.push_back(binary->member);
    try {
      auto readings = batch.front()->package->read_elf(paths);
      for (std::size_t i = 0; i < batch.size(); ++i) batch[i]->reading = std::move(readings.at(i));
    } catch (const Error& error) {
      for (Binary* binary : batch) binary->reading = ElfReading{nullptr, error.what(), error.kind()};
    }
  });
}

const ElfFacts* FileSpace::facts(Binary& binary) {
  if (!binary.reading) read({&binary});
  return binary.facts();
}

std::vector<const Package*> pointers_to(const std::vector<Package>& first, const std::vector<Package>& second) {
  std::vector<const Package*> pointers;
  for (const auto* list : {&first, &second}) {
    for (const auto& package : *list) pointers.push_back(&package);
  }
  return pointers;
}

bool same_package(const Package& a, const Package& b) {
  return a.name == b.name && a.version == b.version && a.key == b.key && a.root == b.root &&
         a.files.size() == b.files.size();
}

}  // namespace abibot
