#include "analyzers/crate/crate_plan.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "abibot/binding.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/crate/build_script.hpp"
#include "analyzers/crate/crate_task.hpp"
#include "analyzers/crate/native_files.hpp"
#include "analyzers/crate/rust_tokens.hpp"
#include "analyzers/header/conventions.hpp"
#include "analyzers/header/header_files.hpp"
#include "analyzers/header/scan.hpp"

namespace abibot {
namespace {

bool is_build_script(std::string_view path) {
  return base_name(path) == "build.rs" || (path.starts_with("build/") && path.ends_with(".rs"));
}

/// A header of the same name is a copy if a third of its words are the original's and it does not include that.
bool is_copy(std::string_view path, std::string_view text, std::string_view original) {
  for (const std::string_view name : scan_header(text).includes) {
    if (base_name(name) == base_name(path)) return false;
  }
  const std::set<std::string> words = identifiers_in(text);
  const std::set<std::string> others = identifiers_in(original);
  const std::size_t common =
      std::ranges::count_if(words, [&](const std::string& word) { return others.contains(word); });
  return common * 3 >= words.size();
}

/// Notes how the SDK names its headers, and sorts the crate's native files into copies of those and its own.
void meet_sdk(const FileTree& crate, const NativeFiles& native, const HeaderFiles& sdk, CratePlan& plan) {
  std::multimap<std::string, std::string, std::less<>> originals;
  for (const std::string& path : sdk.entries()) {
    originals.emplace(base_name(path), path);
    plan.sdk_folders.emplace(base_name(folder_of(path)));
    plan.sdk_words.emplace(leading_word(base_name(path)));
  }
  for (const auto& [view, includes] : native.includes()) {
    const auto& [path, text] = *crate.find(view);
    for (auto [original, end] = originals.equal_range(base_name(path)); original != end; ++original) {
      if (is_copy(path, text, *sdk.read(original->second))) plan.vendored.insert(path);
    }
    if (!plan.vendored.contains(path)) plan.native_words.merge(identifiers_in(text));
  }
}

/// Those that reach a header of the SDK, or the crate's copy of one.
std::set<std::string_view> sdk_users(const NativeFiles& native, const CratePlan& plan) {
  std::vector<std::string_view> direct(plan.vendored.begin(), plan.vendored.end());
  for (const auto& [path, names] : native.includes()) {
    for (const std::string& name : names) {
      std::vector<std::string_view> own = native.named(name);
      std::erase(own, path);
      if (own.empty() && plan.is_named_like_sdk(name)) direct.push_back(path);
    }
  }
  return native.with_includers(direct);
}

/// The sources that the script names, or all if it names none, and then the named headers that those do not include.
std::vector<std::string_view> entry_files(const NativeFiles& native, const BuildScript& script, const CratePlan& plan) {
  std::set<std::string_view> named;
  for (const std::string& text : script.strings) {
    for (const std::string_view path : native.named(text)) named.insert(path);
  }
  const bool names_sources = std::ranges::any_of(named, is_native_source);
  const std::set<std::string_view> users = sdk_users(native, plan);
  std::vector<std::string_view> entries;
  for (const std::string_view path : users) {
    if (is_native_source(path) && (!names_sources || named.contains(path))) entries.push_back(path);
  }
  const std::set<std::string_view> covered = native.with_included(entries);
  for (const std::string_view path : named) {
    if (users.contains(path) && !covered.contains(path)) entries.push_back(path);
  }
  return entries;
}

std::vector<std::string> include_folders(const NativeFiles& native, const BuildScript& script) {
  std::set<std::string_view> known;
  for (const auto& [path, names] : native.includes()) {
    for (auto folder = folder_of(path); !folder.empty(); folder = folder_of(folder)) known.insert(folder);
  }
  std::vector<std::string> folders;
  for (const std::string& text : script.strings) {
    const std::string_view tail = std::string_view(text).substr(text.starts_with("-I") ? 2 : 0);
    const std::string folder = resolve_path("", tail.substr(tail.rfind('}') + 1)).value_or("..");
    if (tail == "." || known.contains(folder)) add_once(folders, folder);
  }
  return folders;
}

}  // namespace

bool CratePlan::is_named_like_sdk(std::string_view include) const {
  const std::string_view folder = base_name(folder_of(include));
  if (!folder.empty()) return sdk_folders.contains(folder);
  return contains(include, ".") && sdk_words.contains(leading_word(include));
}

CratePlan plan_crate(const FileTree& crate, const HeaderSource& sdk, const HeaderOptions& options) {
  CratePlan plan;
  const NativeFiles native(crate);
  meet_sdk(crate, native, HeaderFiles(sdk, options), plan);

  std::string scripts;
  std::vector<std::string> rust_files;
  for (const auto& [path, text] : crate) {
    if (!path.ends_with(".rs") || !is_binding_source(path)) continue;
    if (is_build_script(path)) {
      scripts += std::string(without_bom(text)) + "\n";
      continue;
    }
    rust_files.push_back(path);
    for (const RustToken& token : rust_tokens(text)) {
      if (token.kind == RustToken::Kind::word) plan.rust_words.emplace(token.text);
    }
  }
  plan.rust = read_rust_declarations(crate, rust_files);

  const BuildScript script = read_build_script(scripts);
  plan.defines = script.defines;
  plan.include = include_folders(native, script);
  const bool cpp_headers = options.language != "c" || !script.cpp_standard.empty();
  for (const std::string_view path : entry_files(native, script, plan)) {
    const bool cpp = is_native_source(path) ? is_cpp_source(path) : cpp_headers;
    const std::string& stated = cpp ? script.cpp_standard : script.c_standard;
    plan.sources.push_back({std::string(path), !stated.empty() ? stated : cpp ? "gnu++17" : "gnu17"});
  }
  if (plan.sources.size() > kCrateSourceLimit) {
    plan.unchecked.push_back(
        unchecked_in_crate("",
                           fmt::format("only the first {} of its {} C and C++ sources were compiled", kCrateSourceLimit,
                                       plan.sources.size()),
                           Unchecked::Kind::limit));
    plan.sources.resize(kCrateSourceLimit);
  }
  return plan;
}

}  // namespace abibot
