#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzers/base/sandbox/child_pool.hpp"
#include "bot/sources/python/release.hpp"

namespace abibot {

/// The wheels and source archives on a page, which is HTML with links, a simple index's JSON, or the JSON in which
/// GitHub lists one or several releases. `url` is where it came from. Throws Error if it is malformed JSON or no page.
std::vector<ReleaseFile> parse_page(std::string_view body, const std::string& url);

/// `parse_page` in a child process.
std::vector<ReleaseFile> read_page(const ChildPool& children, const std::string& body, const std::string& url);
/// The child's side of `read_page`.
std::string answer_page_request(std::string_view request);

/// The file at a URL, whose fragment may declare its hash.
ReleaseFile file_at(const std::string& url);

}  // namespace abibot
