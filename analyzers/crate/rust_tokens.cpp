#include "analyzers/crate/rust_tokens.hpp"

#include <algorithm>
#include <cctype>
#include <string>

#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

bool in_rust_word(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || byte >= 0x80;
}

class RustLexer {
 public:
  explicit RustLexer(std::string_view source) : rest_(without_bom(source)) {}

  std::vector<RustToken> run() && {
    while (!rest_.empty()) {
      const char c = rest_.front();
      if (std::isspace(static_cast<unsigned char>(c)) != 0) {
        take(1);
      } else if (rest_.starts_with("//")) {
        take(rest_.find('\n'));
      } else if (rest_.starts_with("/*")) {
        skip_comment();
      } else if (c == '"') {
        read_string();
      } else if (c == '\'') {
        skip_quote();
      } else if (in_rust_word(c)) {
        read_word();
      } else {
        emit(RustToken::Kind::mark, 1);
      }
    }
    return std::move(tokens_);
  }

 private:
  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    line_ += static_cast<int>(std::count(taken.begin(), taken.end(), '\n'));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void emit(RustToken::Kind kind, std::size_t size) {
    const int line = line_;
    tokens_.push_back({kind, take(size), line});
  }

  void skip_comment() {
    std::size_t depth = 0;
    do {
      const bool opens = rest_.starts_with("/*");
      const bool closes = rest_.starts_with("*/");
      if (opens) ++depth;
      if (closes) --depth;
      take(opens || closes ? 2 : 1);
    } while (depth > 0 && !rest_.empty());
  }

  void read_string() {
    take(1);
    std::size_t size = 0;
    while (size < rest_.size() && rest_[size] != '"') size += rest_[size] == '\\' ? 2 : 1;
    emit(RustToken::Kind::string, size);
    take(1);
  }

  /// A character literal, or a lifetime.
  void skip_quote() {
    if (rest_.starts_with("'\\")) {
      take(3);
      take(rest_.find('\''));
    } else if (rest_.size() > 2 && rest_[2] == '\'') {
      take(2);
    } else {
      take(std::find_if_not(rest_.begin() + 1, rest_.end(), in_rust_word) - rest_.begin() - 1);
    }
    take(1);
  }

  void read_word() {
    const std::size_t size = std::find_if_not(rest_.begin(), rest_.end(), in_rust_word) - rest_.begin();
    const std::string_view word = rest_.substr(0, size);
    const std::size_t quote = word == "r" || word == "br" || word == "cr" ? rest_.find_first_not_of('#', size) : 0;
    const bool raw = quote != 0 && quote < rest_.size();
    if (raw && rest_[quote] == '"') {
      const std::string end = '"' + std::string(quote - size, '#');
      take(quote + 1);
      emit(RustToken::Kind::string, rest_.find(end));
      take(end.size());
    } else if (raw && quote > size) {
      take(quote);  // The `r#` of a raw identifier.
    } else {
      emit(RustToken::Kind::word, size);
    }
  }

  std::string_view rest_;
  int line_ = 1;
  std::vector<RustToken> tokens_;
};

int nesting_step(const RustToken& token) {
  if (token.is("(") || token.is("[") || token.is("{")) return 1;
  return token.is(")") || token.is("]") || token.is("}") ? -1 : 0;
}

}  // namespace

std::span<const RustToken> bracketed(std::span<const RustToken> tokens) {
  int depth = 1;
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    depth += nesting_step(tokens[i]);
    if (depth == 0) return tokens.subspan(1, i - 1);
  }
  return tokens.subspan(1);
}

std::vector<std::span<const RustToken>> comma_separated(std::span<const RustToken> tokens) {
  std::vector<std::span<const RustToken>> pieces;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= tokens.size(); ++i) {
    if (i < tokens.size()) depth += nesting_step(tokens[i]);
    if (i < tokens.size() && (depth != 0 || !tokens[i].is(","))) continue;
    if (i > start) pieces.push_back(tokens.subspan(start, i - start));
    start = i + 1;
  }
  return pieces;
}

bool starts_with(std::span<const RustToken> tokens, std::string_view spellings) {
  for (std::size_t i = 0; !spellings.empty(); ++i) {
    const std::string_view spelling = spellings.substr(0, spellings.find(' '));
    spellings.remove_prefix(std::min(spelling.size() + 1, spellings.size()));
    if (i == tokens.size() || !(spelling == "\"" ? tokens[i].kind == RustToken::Kind::string : tokens[i].is(spelling)))
      return false;
  }
  return true;
}

std::span<const RustToken> after(std::span<const RustToken> tokens, std::size_t count) {
  return tokens.subspan(std::min(count, tokens.size()));
}

std::span<const RustToken> after_brackets(std::span<const RustToken> tokens) {
  return tokens.empty() ? tokens : after(tokens, bracketed(tokens).size() + 2);
}

std::vector<RustToken> rust_tokens(std::string_view source) {
  return RustLexer(source).run();
}

}  // namespace abibot
