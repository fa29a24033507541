#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/file_tree.hpp"
#include "bot/formats/placed_text.hpp"

namespace abibot {

inline constexpr std::uint64_t kReadBytesLimit = std::uint64_t{256} << 20;

struct FileListing {
  /// From the root, sorted. Symbolic links and submodules are among them.
  std::vector<std::string> paths;
  std::set<std::string, std::less<>> links;
  /// The commit of each submodule.
  std::map<std::string, std::string, std::less<>> submodules;

  void serialize(auto& archive) { archive(paths, links, submodules); }
};

/// What an answer rests on: a change to none of these cannot alter it.
struct ConsultedFiles {
  std::set<std::string, std::less<>> read;
  /// Paths of which it was asked whether they exist, and folders that were listed.
  std::set<std::string, std::less<>> probed;
  std::set<std::string, std::less<>> listed;

  void serialize(auto& archive) { archive(read, probed, listed); }
};

/// The files of one commit, fetched when they are first read. Paths are from the root, whose own is empty.
class Files {
 public:
  /// `fetch` takes an index into the listing's paths. It gives a link's target, and may throw Error.
  Files(FileListing listing, std::function<std::string(std::size_t)> fetch);
  explicit Files(const FileTree& tree);

  const std::vector<std::string>& paths() const { return listing_.paths; }
  const std::map<std::string, std::string, std::less<>>& submodules() const { return listing_.submodules; }

  /// The path with symbolic links followed; nothing if there is no such file or folder.
  std::optional<std::string> resolve(std::string_view path) const;
  bool is_file(std::string_view path) const;
  bool is_folder(std::string_view path) const;
  /// The names of a folder's files and folders.
  std::vector<std::string> children(std::string_view folder) const;

  /// Decoded as by `decode_text`. Throws Error if the file is absent, past a limit, no text, or source code.
  const std::string& text(std::string_view path) const;
  /// The text with LF between its lines, located in the file that holds it, not in a link to that.
  PlacedText placed(std::string_view path) const;

  const ConsultedFiles& consulted() const { return consulted_; }

 private:
  std::optional<std::size_t> index_of(std::string_view path) const;
  bool holds_files(std::string_view folder) const;
  const std::string& contents(std::size_t index) const;

  FileListing listing_;
  std::function<std::string(std::size_t)> fetch_;
  mutable std::map<std::size_t, std::string> contents_;
  mutable std::uint64_t fetched_ = 0;
  mutable ConsultedFiles consulted_;
};

}  // namespace abibot
