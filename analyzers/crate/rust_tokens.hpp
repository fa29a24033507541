#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace abibot {

struct RustToken {
  enum class Kind { word, string, mark };

  Kind kind = Kind::mark;
  /// A view of the source. Of a string, what stands between the quotes, with its escapes as written.
  std::string_view text;
  int line = 0;

  /// Whether it is this word or punctuation mark, as opposed to a string that spells it.
  bool is(std::string_view spelling) const { return kind != Kind::string && text == spelling; }
};

/// Words, strings and single punctuation marks. Comments, lifetimes and character literals are dropped. Any bytes will
/// do.
std::vector<RustToken> rust_tokens(std::string_view source);

using RustTokens = std::span<const RustToken>;

/// Whether the tokens start with these words and marks, which spaces separate. A `"` stands for any string.
bool starts_with(RustTokens tokens, std::string_view spellings);

/// What is left without the first `count` tokens, and without the bracket that they start with. It may be nothing.
RustTokens after(RustTokens tokens, std::size_t count);
RustTokens after_brackets(RustTokens tokens);

/// The tokens inside the bracket that `tokens` starts with, or all the rest if it is never closed.
std::span<const RustToken> bracketed(std::span<const RustToken> tokens);

/// The pieces between the commas that stand outside any `()`, `[]` and `{}`. None is empty.
std::vector<std::span<const RustToken>> comma_separated(std::span<const RustToken> tokens);

}  // namespace abibot
