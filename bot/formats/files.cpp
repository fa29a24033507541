#include "bot/formats/files.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/config/encoding.hpp"
#include "bot/formats/formats.hpp"

namespace abibot {
namespace {

constexpr int kMostFollowedLinks = 8;

}  // namespace

Files::Files(FileListing listing, std::function<std::string(std::size_t)> fetch)
    : listing_(std::move(listing)), fetch_(std::move(fetch)) {}

Files::Files(const FileTree& tree) {
  std::vector<std::string> contents;
  for (const auto& [path, bytes] : tree) {
    listing_.paths.push_back(path);
    contents.push_back(bytes);
  }
  fetch_ = [contents = std::move(contents)](std::size_t index) { return contents[index]; };
}

std::optional<std::size_t> Files::index_of(std::string_view path) const {
  const auto found = std::lower_bound(paths().begin(), paths().end(), path);
  return found != paths().end() && *found == path ? std::optional<std::size_t>(found - paths().begin()) : std::nullopt;
}

bool Files::holds_files(std::string_view folder) const {
  const std::string start = std::string(folder) + "/";
  const auto found = std::ranges::lower_bound(paths(), start);
  return folder.empty() || (found != paths().end() && found->starts_with(start)) || submodules().contains(folder);
}

const std::string& Files::contents(std::size_t index) const {
  consulted_.read.insert(paths()[index]);
  if (const auto known = contents_.find(index); known != contents_.end()) return known->second;
  if (fetched_ > kReadBytesLimit) {
    throw Error(fmt::format("the repository has more than {} MB of files with pins", kReadBytesLimit >> 20),
                Error::Kind::limit);
  }
  const std::string bytes = fetch_(index);
  fetched_ += bytes.size();
  std::string text = decode_text(bytes);
  // A file must not be able to spell the marks of unknown values.
  std::ranges::replace_if(text, [](char c) { return c == kUnknownMark || c == kInheritedMark || c == kMarkEnd; }, ' ');
  return contents_[index] = std::move(text);
}

std::optional<std::string> Files::resolve(std::string_view path) const {
  auto at = resolve_path("", path);
  for (int links = 0; at && links <= kMostFollowedLinks; ++links) {
    consulted_.probed.insert(*at);
    std::size_t end = 0;
    do {
      end = at->find('/', end + 1);
    } while (end != std::string::npos && !listing_.links.contains(std::string_view(*at).substr(0, end)));
    const std::string link = at->substr(0, end);
    if (!listing_.links.contains(link)) return index_of(*at) || holds_files(*at) ? at : std::nullopt;
    const std::string& target = contents(*index_of(link));
    at = target.starts_with('/') ? std::nullopt : resolve_path(folder_of(link), target + at->substr(link.size()));
  }
  return std::nullopt;
}

bool Files::is_file(std::string_view path) const {
  const auto real = resolve(path);
  return real && !holds_files(*real);
}

bool Files::is_folder(std::string_view path) const {
  const auto real = resolve(path);
  return real && holds_files(*real);
}

std::vector<std::string> Files::children(std::string_view folder) const {
  std::vector<std::string> names;
  const auto real = resolve(folder);
  if (!real) return names;
  consulted_.listed.insert(*real);
  const std::string start = real->empty() ? "" : *real + "/";
  for (auto path = std::ranges::lower_bound(paths(), start); path != paths().end() && path->starts_with(start);) {
    const auto end = path->find('/', start.size());
    names.push_back(path->substr(start.size(), end - start.size()));
    // '0' follows '/', so this passes all that the child folder holds.
    path = end == std::string::npos ? std::next(path) : std::ranges::lower_bound(paths(), path->substr(0, end) + '0');
  }
  return names;
}

const std::string& Files::text(std::string_view path) const {
  const auto real = resolve(path);
  if (!real || holds_files(*real)) {
    throw Error(listing_.links.contains(path) ? "it is a link to no file of the repository"
                                              : "it is no file of the repository");
  }
  if (is_source_file(*real)) throw Error("it is source code, which is not read", Error::Kind::opaque);
  return contents(*index_of(*real));
}

PlacedText Files::placed(std::string_view path) const {
  const std::string& written = text(path);
  return placed_at(replace_all(written, "\r\n", "\n"), {resolve(path).value_or(""), 1, 1});
}

}  // namespace abibot
