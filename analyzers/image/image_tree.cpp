#include "analyzers/image/image_tree.hpp"

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// As many as Linux follows.
constexpr int kMostImageLinks = 40;

}  // namespace

std::string join_path(std::string_view folder, std::string_view name) {
  return std::string(folder).append(folder.empty() ? "" : "/").append(name);
}

void ImageTree::add(const Layer& layer) {
  for (const auto& path : layer.whiteouts) {
    const bool opaque = path.empty() || path.ends_with('/');
    files_.erase(path);
    erase_below(opaque ? path : path + "/");
  }
  // Members come folder by folder, so most share their predecessor's answer.
  std::optional<std::string> folder;
  std::optional<std::string> resolved;
  for_each_file(layer, [&](const std::string& path, LayerFile& file) {
    if (folder != folder_of(path)) resolved = resolve(folder.emplace(folder_of(path)));
    if (resolved && place(join_path(*resolved, base_name(path)), file)) folder.reset();
  });
  ++layers_;
}

bool ImageTree::place(const std::string& path, LayerFile& file) {
  ImageFile placed{std::move(file), layers_};
  if (placed.kind == LayerFile::Kind::hard_link) {
    const auto folder = resolve(folder_of(placed.text));
    const auto target = folder ? files_.find(join_path(*folder, base_name(placed.text))) : files_.end();
    placed = target != files_.end() ? target->second : ImageFile();
  }
  bool changed = files_.erase(path) > 0;
  if (placed.kind == LayerFile::Kind::folder) return changed;
  changed = erase_below(path + "/") || changed || placed.kind == LayerFile::Kind::link;
  if (placed.kind == LayerFile::Kind::plain) return changed;
  used_ += path.size() + placed.text.size() + sizeof(Files::value_type);
  if (used_ > limit_) {
    throw Error(fmt::format("the list of its libraries, links and distributions is past the limit of {} bytes", limit_),
                Error::Kind::limit);
  }
  files_.emplace(path, std::move(placed));
  return changed;
}

bool ImageTree::erase_below(const std::string& prefix) {
  const auto before = files_.size();
  for (auto at = files_.lower_bound(prefix); at != files_.end() && at->first.starts_with(prefix);)
    at = files_.erase(at);
  return files_.size() != before;
}

std::optional<std::string> ImageTree::resolve(std::string_view path) const {
  std::string done;
  auto parts = split(path, '/');
  std::vector<std::string_view> ahead(parts.rbegin(), parts.rend());
  for (int links = 0; !ahead.empty();) {
    const auto part = ahead.back();
    ahead.pop_back();
    if (part == "..") done.resize(folder_of(done).size());
    if (part.empty() || part == "." || part == "..") continue;
    std::string next = join_path(done, part);
    const auto file = files_.find(next);
    if (file == files_.end() || file->second.kind != LayerFile::Kind::link) {
      done = std::move(next);
      continue;
    }
    if (++links > kMostImageLinks) return std::nullopt;
    if (file->second.text.starts_with('/')) done.clear();
    parts = split(file->second.text, '/');
    ahead.insert(ahead.end(), parts.rbegin(), parts.rend());
  }
  return done;
}

const ImageFile* ImageTree::find(std::string_view path) const {
  const auto resolved = resolve(path);
  const auto file = resolved ? files_.find(*resolved) : files_.end();
  return file != files_.end() ? &file->second : nullptr;
}

std::string_view ImageTree::text(std::string_view path) const {
  const auto* file = find(path);
  return file != nullptr && file->kind == LayerFile::Kind::text ? std::string_view(file->text) : std::string_view();
}

bool ImageTree::has_folder(const std::string& path) const {
  const auto prefix = join_path(path, "");
  const auto first = files_.lower_bound(prefix);
  return first != files_.end() && first->first.starts_with(prefix);
}

void ImageTree::for_each_below(const std::string& folder,
                               const std::function<void(const Files::value_type&)>& visit) const {
  const auto prefix = join_path(folder, "");
  for (auto at = files_.lower_bound(prefix); at != files_.end() && at->first.starts_with(prefix); ++at) visit(*at);
}

std::vector<std::string> ImageTree::list(std::string_view folder) const {
  std::vector<std::string> names;
  const auto resolved = resolve(folder);
  if (!resolved) return names;
  const auto start = join_path(*resolved, "").size();
  for_each_below(*resolved, [&](const Files::value_type& file) {
    const auto name = std::string_view(file.first).substr(start, file.first.find('/', start) - start);
    if (names.empty() || names.back() != name) names.emplace_back(name);
  });
  return names;
}

}  // namespace abibot
