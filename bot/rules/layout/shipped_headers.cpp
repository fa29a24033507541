#include "bot/rules/layout/shipped_headers.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/conventions.hpp"
#include "analyzers/header/header_files.hpp"
#include "bot/sources/headers/headers.hpp"

namespace abibot {
namespace {

/// Up to so many headers are taken to be one library's.
constexpr std::size_t kFewHeaders = 100;

/// `acme` of `libacme2.so`, `acme2/api.h` and `acme_open`.
std::string name_stem(std::string_view name) {
  std::string word = lower(leading_word(name.substr(name.starts_with("lib") ? 3 : 0)));
  return word.erase(word.find_last_not_of("0123456789") + 1);
}

/// An install prefix holds the headers of many libraries. Takes those whose top folder or file is named like a linked
/// library or like the start of an import.
std::vector<std::string> headers_named_like(const std::vector<std::string>& headers,
                                            const std::vector<Linkage>& linked) {
  std::set<std::string> words;
  for (const Linkage& linkage : linked) {
    words.insert(name_stem(linkage.library));
    for (const std::string& symbol : linkage.imports) words.insert(name_stem(symbol));
  }
  std::vector<std::string> chosen;
  for (const std::string& path : headers) {
    const std::string stem = name_stem(path);
    const bool suffixed = stem.ends_with("lib") && words.contains(stem.substr(0, stem.size() - 3));
    if (suffixed || words.contains(stem)) chosen.push_back(path);
  }
  return chosen;
}

}  // namespace

const Library* umbrella_entry(const Config& config, const std::string& soname) {
  for (const auto& [name, library] : config.libraries) {
    if (!library.umbrella.empty() && matches_any(library.sonames, soname)) return &library;
  }
  return nullptr;
}

HeaderModel shipped_headers(const Sources& sources, const Package& package, const std::vector<Linkage>& linked) {
  const std::filesystem::path folder = package.include_folder ? package.include_folder() : std::filesystem::path();
  if (folder.empty()) throw Error(package.label() + " ships no headers", Error::Kind::absent);

  HeaderOptions options = {.platform = linked.front().facts->machine, .binary_only = true};
  if (const Library* library = umbrella_entry(sources.config, linked.front().library)) {
    const auto holds_umbrella = [&](const std::string& below) {
      return std::filesystem::exists(folder / below / library->umbrella.front());
    };
    if (!holds_umbrella("") && std::ranges::none_of(library->umbrella_include, holds_umbrella)) {
      throw Error(fmt::format("{} does not ship {}", package.label(), code(library->umbrella.front())),
                  Error::Kind::absent);
    }
    options.umbrella = library->umbrella;
    options.include = library->umbrella_include;
    options.defines = library->defines;
    options.standard = library->standard;
  } else {
    const std::vector<std::string> all = list_header_files(folder);
    if (all.size() > kFewHeaders) options.paths = headers_named_like(all, linked);
    const std::size_t count = options.paths.empty() ? all.size() : options.paths.size();
    if (count > kShippedHeaderLimit) {
      throw Error(fmt::format("{} ships {} headers, and the limit is {}; name the `umbrella` headers of {} in the "
                              "configuration",
                              package.label(), count, kShippedHeaderLimit, code(linked.front().library)),
                  Error::Kind::limit);
    }
  }
  return cached_headers(sources.cache, {.folder = folder}, options);
}

}  // namespace abibot
