#include "bot/review/layout/shipped_headers.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/crate/leading_word.hpp"
#include "analyzers/header/header_files.hpp"
#include "analyzers/support/lists.hpp"
#include "analyzers/support/text.hpp"
#include "bot/sources/headers/headers.hpp"

namespace abibot {
namespace {

/// Up to so many headers are taken to be one library's.
constexpr std::size_t kFewHeaders = 100;

bool is_linked(const Library& library, const std::vector<Linkage>& linked) {
  for (const Linkage& linkage : linked) {
    for (const std::string& name : linkage.libraries) {
      if (std::ranges::any_of(library.sonames, [&](const std::string& glob) { return glob_match(glob, name); })) return true;
    }
  }
  return false;
}

/// An install prefix holds the headers of many libraries. Takes those with a folder or file that is named like a
/// linked library or like the start of an import.
std::vector<std::string> headers_named_like(const std::vector<std::string>& headers, const std::vector<Linkage>& linked) {
  const auto stem = [](std::string_view name) { return lower(leading_word(name.substr(name.starts_with("lib") ? 3 : 0))); };
  std::set<std::string> words;
  for (const Linkage& linkage : linked) {
    for (const std::string& name : linkage.libraries) words.insert(stem(name));
    for (const std::string& symbol : linkage.imports) words.insert(stem(symbol));
  }
  std::vector<std::string> chosen;
  for (const std::string& path : headers) {
    if (words.contains(stem(path))) chosen.push_back(path);
  }
  return chosen;
}

}  // namespace

HeaderModel shipped_headers(const Sources& sources, const Package& package, const std::vector<Linkage>& linked) {
  const std::filesystem::path folder = package.include_folder ? package.include_folder() : std::filesystem::path();
  if (folder.empty()) throw Error(package.label() + " ships no headers", Error::Kind::absent);

  HeaderOptions options = {.platform = linked.front().machine, .binary_only = true};
  for (const auto& [name, library] : sources.config.libraries) {
    if (library.umbrella.empty() || !is_linked(library, linked)) continue;
    if (!std::filesystem::exists(folder / library.umbrella.front())) continue;
    extend(options.umbrella, library.umbrella);
    extend(options.include, library.umbrella_include);
    extend(options.defines, library.defines);
    if (options.standard.empty()) options.standard = library.standard;
  }
  if (options.umbrella.empty()) {
    const std::vector<std::string> all = list_header_files(folder);
    if (all.size() > kFewHeaders) options.paths = headers_named_like(all, linked);
    const std::size_t count = options.paths.empty() ? all.size() : options.paths.size();
    if (count > kShippedHeaderLimit) {
      throw Error(fmt::format("{} ships {} headers, and the limit is {}; name its `umbrella` headers in the configuration",
                              package.label(), count, kShippedHeaderLimit));
    }
  }
  return cached_headers(sources.cache, {.folder = folder}, options);
}

}  // namespace abibot
