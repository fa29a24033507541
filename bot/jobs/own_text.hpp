#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bot/forge/forge.hpp"

// How abibot finds what it wrote. A hidden first line names the text's purpose, such as `review`. Anyone can copy that
// line, so the author has to be abibot too.
//
// A forge may not tell who abibot is. The author must then be the user that the token of Actions writes as, or the
// text must end in a seal that was made with the token.

namespace abibot {

/// The most bytes of Markdown in one text. The rest of kBodyLimit is for the hidden lines.
inline constexpr std::size_t kContentLimit = 64000;

struct OwnText {
  std::int64_t id = 0;
  std::string author;
  std::string purpose;
  std::string content;
};

/// The body to store on the pull request of that number, or with 0 as an issue.
std::string own_body(const Forge& forge, std::int64_t number, std::string_view purpose, std::string_view content);
/// Nothing unless the comment is a body that `own_body` made, written by abibot.
std::optional<OwnText> read_own(Forge& forge, std::int64_t number, const Comment& comment);
/// Whether storing `content` would leave the text as it is.
bool says_already(const Forge& forge, const OwnText& text, std::string_view content);

/// Oldest first.
std::vector<OwnText> own_comments(Forge& forge, std::int64_t number, std::string_view purpose);

/// Leaves the pull request with exactly one comment for the purpose, and returns its id. `existing` is from
/// `own_comments`.
std::int64_t keep_one_comment(Forge& forge, std::int64_t number, std::string_view purpose, std::string_view content,
                              std::vector<OwnText> existing);

}  // namespace abibot
