#include "bot/recipe/shell/disk.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

using FileKind = DiskFile::Kind;
constexpr std::size_t kLongestDiskPath = 4096;

/// The part of a folder's entry that lies at `inner`.
DiskFile part_within(DiskFile folder, const std::string& inner) {
  folder.path = resolve_path(folder.path, inner).value_or("");
  return folder;
}

}  // namespace

std::string absolute_path(std::string_view folder, std::string_view path) {
  if (path.size() + folder.size() > kLongestDiskPath) return "/" + unknown_value("path");
  return "/" + resolve_path(folder, path).value_or("");
}

std::string path_below(std::string_view path, std::string_view folder) {
  path.remove_prefix(std::min(folder.size(), path.size()));
  return std::string(path.substr(path.starts_with('/') ? 1 : 0));
}

std::vector<const Disk::Entries::value_type*> Disk::covering(const std::string& path) const {
  std::vector<const Entries::value_type*> found;
  for (std::string_view above = path;; above = folder_of(above)) {
    const auto [first, last] = entries_.equal_range(above.empty() ? "/" : std::string(above));
    for (auto entry = first; entry != last; ++entry) found.push_back(&*entry);
    if (above.size() <= 1) break;
  }
  std::ranges::sort(found, std::greater(), [](const auto* entry) { return entry->second.order; });
  const auto removal =
      std::ranges::find(found, FileKind::absent, [](const auto* entry) { return entry->second.file.kind; });
  if (removal != found.end()) found.erase(removal + 1, found.end());
  return found;
}

std::pair<Disk::Entries::const_iterator, Disk::Entries::const_iterator> Disk::below(const std::string& folder) const {
  // '0' follows '/'.
  if (folder == "/") return {entries_.upper_bound("/"), entries_.end()};
  return {entries_.lower_bound(folder + "/"), entries_.lower_bound(folder + "0")};
}

DiskFile Disk::find(const std::string& path) const {
  std::optional<DiskFile> fallback;
  bool absent = false;
  bool open = is_unknown(path);
  for (const auto* covered : covering(path)) {
    const auto& [at, entry] = *covered;
    const DiskFile& file = entry.file;
    if (at == path && file.kind != FileKind::absent) return file;
    const DiskFile part = file.kind == FileKind::text ? DiskFile() : part_within(file, path_below(path, at));
    if (file.kind == FileKind::repository) {
      const auto in_submodule = [&](const auto& submodule) { return lies_in(part.path, submodule.first); };
      if (files_->resolve(part.path) || std::ranges::any_of(files_->submodules(), in_submodule)) return part;
      // A repository that is copied over the root leaves the image's own files where they are.
      absent = absent || (at != "/" && files_->is_folder(folder_of(part.path)));
    }
    if (file.kind == FileKind::artifact && !fallback) fallback = part;
    absent = absent || file.kind == FileKind::absent;
    open = open || file.kind == FileKind::unknown || (file.kind != FileKind::folder && entry.order < certain_from_);
  }
  if (fallback) return *fallback;
  const auto [first, last] = below(path);
  if (path == "/" || first != last) return {FileKind::folder};
  return {absent && !open ? FileKind::absent : FileKind::unknown};
}

bool Disk::exists(const std::string& path) const {
  const DiskFile file = find(path);
  return file.kind == FileKind::artifact ? file.path.empty()
                                         : file.kind != FileKind::unknown && file.kind != FileKind::absent;
}

bool Disk::is_folder(const std::string& path) const {
  const DiskFile file = find(path);
  return file.kind == FileKind::folder || (file.kind == FileKind::repository && files_->is_folder(file.path));
}

std::optional<PlacedText> Disk::read(const std::string& path) const {
  const DiskFile file = find(path);
  if (file.kind == FileKind::text) return file.text;
  if (file.kind != FileKind::repository) return std::nullopt;
  try {
    return files_->placed(file.path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::vector<std::string> Disk::children(const std::string& folder) const {
  std::set<std::string> names;
  for (const auto* covered : covering(folder)) {
    if (covered->second.file.kind != FileKind::repository) continue;
    const auto listed = files_->children(part_within(covered->second.file, path_below(folder, covered->first)).path);
    names.insert(listed.begin(), listed.end());
  }
  for (auto [entry, end] = below(folder); entry != end; ++entry) {
    const std::string inner = path_below(entry->first, folder);
    if (entry->second.file.kind != FileKind::absent) {
      names.insert(inner.substr(0, inner.find('/')));
    } else if (!exists(entry->first)) {
      names.erase(inner);
    }
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> Disk::glob(const std::string& pattern) const {
  std::vector<std::string> found = {"/"};
  for (const auto part : split(pattern, '/')) {
    if (part.empty()) continue;
    std::vector<std::string> next;
    for (const std::string& folder : found) {
      if (part.find_first_of("*?") == std::string_view::npos) {
        next.push_back(absolute_path(folder, replace_all(part, "\\", "")));
        continue;
      }
      for (const std::string& name : children(folder)) {
        if (glob_match(part, name) && (!name.starts_with('.') || part.starts_with('.')))
          next.push_back(absolute_path(folder, name));
      }
    }
    found = std::move(next);
  }
  std::erase_if(found, [&](const std::string& path) { return !exists(path); });
  return found;
}

bool Disk::is_plain(const std::string& path) const {
  const FileKind kind = find(path).kind;
  return kind == FileKind::text || (kind == FileKind::repository && (certain_from_ == 0 || !is_folder(path)));
}

void Disk::put(const std::string& path, DiskFile file) {
  if (entries_.size() >= kDiskEntryLimit) {
    throw Error(fmt::format("the build makes more than the limit of {} files", kDiskEntryLimit), Error::Kind::limit);
  }
  if (file.kind == FileKind::text) entries_.erase(path);
  entries_.emplace(path, Entry{next_order_++, std::move(file)});
}

void Disk::mount(const std::string& path, const std::string& repository_path) {
  put(path, {FileKind::repository, repository_path});
}

void Disk::write(const std::string& path, PlacedText text) {
  put(path, {.kind = FileKind::text, .text = std::move(text)});
}

void Disk::make_folder(const std::string& path) {
  const FileKind kind = find(path).kind;
  if (kind == FileKind::unknown || kind == FileKind::absent) put(path, {FileKind::folder});
}

void Disk::remove(const std::string& path) {
  const auto [first, last] = below(path);
  entries_.erase(first, last);
  entries_.erase(path);
  put(path, {FileKind::absent});
}

void Disk::copy(const Disk& from, const std::string& source, const std::string& destination) {
  const DiskFile whole = from.find(source);
  std::map<std::size_t, std::pair<std::string, DiskFile>> copied;
  const bool is_file = whole.kind == FileKind::text || (whole.kind == FileKind::repository && !from.is_folder(source));
  for (const auto* covered : is_file ? std::vector<const Entries::value_type*>() : from.covering(source)) {
    const auto& [at, entry] = *covered;
    const DiskFile part = part_within(entry.file, path_below(source, at));
    if (part.kind == FileKind::artifact || (part.kind == FileKind::repository && files_->is_folder(part.path))) {
      copied[entry.order] = {destination, part};
    }
  }
  for (auto [entry, end] = from.below(source); entry != end; ++entry) {
    copied[entry->second.order] = {absolute_path(destination, path_below(entry->first, source)), entry->second.file};
  }
  if (copied.empty() && whole.kind != FileKind::folder)
    put(destination, whole.kind == FileKind::absent ? DiskFile() : whole);
  if (whole.kind == FileKind::folder) make_folder(destination);
  for (auto& [order, entry] : copied) put(entry.first, std::move(entry.second));
  if (from.certain_from_ > 0 && !is_file) forget_absence();
}

}  // namespace abibot
