#include "bot/sources/headers/headers.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/generated.hpp"
#include "analyzers/header/header_files.hpp"
#include "analyzers/header/system_headers.hpp"

namespace abibot {
namespace {

/// The header-like files of one commit together.
constexpr std::uint64_t kHeaderTreeLimit = std::uint64_t{512} << 20;

std::string header_folder_key(const std::string& folder) {
  std::string key = folder;
  for (const auto& path : list_header_files(folder)) key += "\n" + local_file_key(std::filesystem::path(folder) / path);
  return sha256_hex(key);
}

std::string model_key(const std::string& source_key, const HeaderOptions& options) {
  std::string key = fmt::format("headers/{}/{}/{}", header_reader_key(), source_key, sha256_hex(encode(options)));
  for (const auto& folder : options.system_include) {
    if (std::filesystem::is_directory(folder)) key += "/" + header_folder_key(folder);
  }
  return key;
}

bool has_path(const GitRepository& repository, const std::string& commit, const std::string& path) {
  const std::string clean = resolve_path("", path).value_or(path);
  return repository.object_id(commit, clean) || std::ranges::any_of(kTemplateSuffixes, [&](std::string_view suffix) {
           return repository.object_id(commit, clean + std::string(suffix)).has_value();
         });
}

}  // namespace

HeaderOptions header_options(const Library& library, const std::string& platform) {
  return {.paths = library.headers,
          .include = library.include,
          .defines = library.defines,
          .language = library.language,
          .standard = library.standard,
          .platform = platform};
}

HeaderSource git_headers(const GitRepository& repository, const std::string& commit,
                         const std::vector<std::string>& paths) {
  if (!paths.empty() &&
      std::ranges::none_of(paths, [&](const auto& path) { return has_path(repository, commit, path); })) {
    throw Error(fmt::format("commit {} has no {}", commit.substr(0, 12), prose_list(paths, "or")), Error::Kind::absent);
  }
  const auto files = repository.list(commit, "", is_header_like);
  if (files.size() > kHeaderCountLimit) {
    throw Error(
        fmt::format("commit {} holds more than the limit of {} headers", commit.substr(0, 12), kHeaderCountLimit),
        Error::Kind::limit);
  }
  HeaderSource source;
  std::uint64_t total = 0;
  for (const auto& file : files) {
    try {
      auto text =
          file.link ? repository.read(commit, file.path, kHeaderSizeLimit) : repository.read(file, kHeaderSizeLimit);
      if (!text) throw Error("it is a link that leads to no file of the commit");
      total += text->size();
      source.tree.emplace(file.path, std::move(*text));
    } catch (const Error& error) {
      if (error.out_of_reach()) throw;
      source.unreadable.emplace(file.path, Unreadable{error.what(), error.kind()});
    }
    if (total > kHeaderTreeLimit) {
      throw Error(fmt::format("the headers of commit {} are longer than the limit of {} MB", commit.substr(0, 12),
                              kHeaderTreeLimit >> 20),
                  Error::Kind::limit);
    }
  }
  return source;
}

std::string git_headers_key(const GitRepository& repository, const std::string& commit) {
  Sha256 digest;
  for (const auto& file : repository.list(commit, "", is_header_like)) {
    digest.update(fmt::format("{}{}{} {}\n", file.path, '\0', file.blob, file.link));
  }
  return digest.hex();
}

HeaderModel cached_headers(const Cache& cache, const HeaderSource& source, const HeaderOptions& options) {
  const std::string key = source.folder.empty() ? sha256_hex(encode(source)) : header_folder_key(source.folder);
  return cache.remember<HeaderModel>(model_key(key, options), [&] { return read_headers(source, options); });
}

HeaderModel cached_headers(const Cache& cache, const GitRepository& repository, const std::string& commit,
                           const HeaderOptions& options) {
  return cache.remember<HeaderModel>(model_key(git_headers_key(repository, commit), options), [&] {
    return read_headers(git_headers(repository, commit, options.paths), options);
  });
}

}  // namespace abibot
