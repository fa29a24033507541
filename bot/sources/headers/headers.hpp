#pragma once

#include <string>
#include <vector>

#include "abibot/headers.hpp"
#include "bot/config/config.hpp"
#include "bot/sources/cache.hpp"
#include "bot/sources/git.hpp"

namespace abibot {

/// The options that a catalogue entry gives for the headers in its git repository.
HeaderOptions header_options(const Library& library, const std::string& platform = "x86_64");

/// Every header-like file of a commit, as public headers may include any of them. Links are followed, and a blob that
/// is absent or too long is listed as unreadable. Throws an `absent` Error if none of the public `paths` exists.
HeaderSource git_headers(const GitRepository& repository, const std::string& commit,
                         const std::vector<std::string>& paths);

/// Equal for two commits whose header-like files are equal. It reads no blob.
std::string git_headers_key(const GitRepository& repository, const std::string& commit);

/// `read_headers` through the cache. A tree is keyed by its content, a folder by its files' sizes and times.
HeaderModel cached_headers(const Cache& cache, const HeaderSource& source, const HeaderOptions& options);
HeaderModel cached_headers(const Cache& cache, const GitRepository& repository, const std::string& commit,
                           const HeaderOptions& options);

}  // namespace abibot
