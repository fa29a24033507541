#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace abibot {

std::string_view trim(std::string_view text);
std::string_view without_bom(std::string_view text);
std::string lower(std::string_view text);
std::string capitalized(std::string text);
bool contains(std::string_view text, std::string_view part);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// Keeps empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);
/// Without their LF or CRLF. A final line break adds no empty line.
std::vector<std::string_view> split_lines(std::string_view text);
/// The pieces between runs of white space.
std::vector<std::string_view> split_words(std::string_view text);

std::string join(const std::vector<std::string>& items, std::string_view separator);
/// "a", "a and b", "a, b and c". Past `most` items the rest are counted.
std::string prose_list(const std::vector<std::string>& items, std::string_view conjunction = "and",
                       std::size_t most = 6);
/// "1 error", "2 errors". Give `plural` where adding an s is wrong.
std::string counted(std::size_t count, std::string_view noun, std::string_view plural = {});
/// Marks text as code in a report's prose.
std::string code(std::string_view text);
/// At most `size` bytes, cut between UTF-8 characters and then ending in an ellipsis.
std::string shorten(std::string_view text, std::size_t size);

/// One word for a POSIX shell, quoted only if need be.
std::string shell_quote(std::string_view word);
std::string shell_join(const std::vector<std::string>& words);

/// Letters, digits, `-._~` and the characters of `kept` stay as they are.
std::string percent_encode(std::string_view text, std::string_view kept = {});
std::string percent_decode(std::string_view text);

/// The whole text as a number, or nothing.
std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base = 10);

/// Shell-style match in which `*` also crosses `/`.
bool glob_match(std::string_view pattern, std::string_view text);

bool matches_any(const std::vector<std::string>& globs, std::string_view text);
/// The candidate that `word` most likely misspells, if one is near enough.
std::optional<std::string> nearest_word(std::string_view word, const std::vector<std::string>& candidates);

/// A distribution's or an extra's name as PEP 503 compares it: lower case, with one `-` for each run of `-_.`.
std::string normalize_name(std::string_view name);

/// The parts of a `/`-separated path. The folder of a bare name is empty.
std::string_view base_name(std::string_view path);
std::string_view folder_of(std::string_view path);
/// `relative` seen from `folder`, without `.`, `..` or a leading `/`; nothing if it climbs out of the root.
std::optional<std::string> resolve_path(std::string_view folder, std::string_view relative);

/// Whether the path is the folder or lies below it. An empty folder and `/` hold everything.
bool lies_in(std::string_view path, std::string_view folder);

}  // namespace abibot
