#include "bot/sources/edits.hpp"

#include <algorithm>
#include <map>

#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

std::optional<std::size_t> offset_of(std::string_view text, const std::vector<std::string_view>& lines,
                                     const Suggestion& edit) {
  if (edit.location.line < 1 || edit.location.line > std::ssize(lines)) return std::nullopt;
  const auto line_start = static_cast<std::size_t>(lines[edit.location.line - 1].data() - text.data());
  const auto column = static_cast<std::size_t>(std::max(edit.location.column, 1));
  const std::size_t offset = text.find(edit.before, line_start + column - 1);
  if (offset == std::string::npos || offset > text.find('\n', line_start)) return std::nullopt;
  return offset;
}

std::optional<std::string> edited_text(const std::string& text, const std::vector<const Suggestion*>& edits) {
  // An insertion comes before a replacement at the same offset.
  std::multimap<std::pair<std::size_t, std::size_t>, const Suggestion*> placed;
  const std::vector<std::string_view> lines = split(text, '\n');
  for (const Suggestion* edit : edits) {
    const auto offset = offset_of(text, lines, *edit);
    if (!offset) return std::nullopt;
    const auto [first, last] = placed.equal_range({*offset, edit->before.size()});
    if (std::none_of(first, last, [&](const auto& other) { return other.second->after == edit->after; })) {
      placed.insert({{*offset, edit->before.size()}, edit});
    }
  }
  std::string result;
  std::size_t copied = 0;
  for (const auto& [span, edit] : placed) {
    if (span.first < copied) return std::nullopt;
    result += text.substr(copied, span.first - copied) + edit->after;
    copied = span.first + span.second;
  }
  return result + text.substr(copied);
}

}  // namespace

std::optional<FileTree> edited_files(const GitRepository& repository, const std::string& commit,
                                     const std::vector<Suggestion>& edits) {
  // A file and a symbolic link to it are one file.
  std::map<std::string, std::vector<const Suggestion*>> by_file;
  std::map<std::string_view, std::optional<GitFile>> found;
  for (const Suggestion& edit : edits) {
    auto& file = found[edit.location.file];
    if (!file) file = repository.find_file(commit, edit.location.file);
    if (!file) return std::nullopt;
    by_file[file->path].push_back(&edit);
  }
  FileTree files;
  for (const auto& [path, own] : by_file) {
    auto text = edited_text(repository.read(commit, path).value_or(""), own);
    if (!text) return std::nullopt;
    files[path] = std::move(*text);
  }
  return files;
}

}  // namespace abibot
