#include "analyzers/crate/sdk_copies.hpp"

#include <algorithm>
#include <map>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/scan.hpp"

namespace abibot {
namespace {

/// More sources than this beside the copied headers are the library, and no longer the binding's glue.
constexpr std::ptrdiff_t kFewSources = 10;

/// A header of the same name is a copy if a third of its own words are the original's and it does not include that.
bool is_copy(std::string_view path, std::string_view text, std::string_view original) {
  static const auto kCommon = split_words(
      "pragma once include if ifdef ifndef define endif else namespace class struct typedef template typename using "
      "const static inline extern return for auto void bool char int long unsigned float double size_t std string "
      "vector");
  for (const std::string_view name : scan_header(text).includes) {
    if (base_name(name) == base_name(path)) return false;
  }
  std::set<std::string> words = identifiers_in(text);
  std::erase_if(words, [](const std::string& word) { return has(kCommon, word); });
  const std::set<std::string> others = identifiers_in(original);
  const std::size_t common = std::ranges::count_if(words, [&](const auto& word) { return others.contains(word); });
  return common * 3 >= words.size();
}

/// The start of a path that is left without the parts at its end which the other has too.
std::string_view own_start(std::string_view path, std::string_view other) {
  for (; !path.empty() && base_name(path) == base_name(other); other = folder_of(other)) path = folder_of(path);
  return path;
}

}  // namespace

SdkCopies find_sdk_copies(const FileTree& crate, const NativeFiles& native, const HeaderFiles& sdk) {
  // The copies that lie in folders named as the SDK's, by the folder in which that tree starts; and the others.
  std::map<std::string_view, std::set<std::string>> trees;
  std::map<std::string_view, std::set<std::string>> loose;
  for (const std::string& original : sdk.entries()) {
    for (const std::string_view path : native.named(base_name(original))) {
      if (!is_copy(path, crate.find(path)->second, *sdk.read(original))) continue;
      const std::string_view start = own_start(path, original);
      (start != folder_of(path) ? trees : loose)[start].emplace(path);
    }
  }
  // Beside such a tree, a header that only shares a name is one of the library's private ones.
  const auto& found = trees.empty() ? loose : trees;
  SdkCopies copies;
  for (const auto& [start, paths] : found) copies.headers.insert(paths.begin(), paths.end());
  if (found.empty()) return copies;
  std::string_view root =
      std::ranges::max_element(found, {}, [](const auto& tree) { return tree.second.size(); })->first;
  if (base_name(root) == "include") root = folder_of(root);
  bool amalgamated = false;
  const auto sources = std::ranges::count_if(native.includes(), [&](const auto& file) {
    const std::string_view path = file.first;
    if (!is_native_source(path) || !lies_in(path, root)) return false;
    amalgamated = amalgamated || copies.headers.contains(std::string(path.substr(0, path.rfind('.'))) + ".h");
    return true;
  });
  if (sources > kFewSources || amalgamated) copies.bundle = root;
  return copies;
}

}  // namespace abibot
